from ._topics import plot_topic_words as plot_topic_words
from ._decisions import plot_decisions as plot_decisions
from ._decisions import plot_permutation_test as plot_permutation_test
from ._decisions import plot_utility_curve as plot_utility_curve
