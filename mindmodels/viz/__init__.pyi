from ._topics import plot_topic_words as plot_topic_words
