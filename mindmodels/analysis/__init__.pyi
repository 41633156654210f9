from ._compare import compare as compare
from ._held_out import HeldOut as HeldOut
from ._held_out import hold_out_cells as hold_out_cells
from ._presets import PRESETS as PRESETS
from ._presets import preset as preset
from ._networks import centrality as centrality
from ._networks import network_difference as network_difference
from ._checks import check_study as check_study
