from . import viz as viz
