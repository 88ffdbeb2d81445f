"""The shipped results, a line each.

The package's exports, `momgan bound`, the page of formulas and the API reference all follow these
lines. They are plain imports, so that type checkers can read them too.
"""

# The order is the one that users see.
# isort: off
from bounds.results.paper.theorem_3_1 import theorem_3_1 as theorem_3_1
from bounds.results.paper.proposition_3_1 import proposition_3_1 as proposition_3_1
from bounds.results.paper.proposition_3_2 import proposition_3_2 as proposition_3_2
from bounds.results.paper.corollary_3_1 import corollary_3_1 as corollary_3_1
from bounds.results.paper.lemma_3_1 import lemma_3_1 as lemma_3_1
from bounds.results.paper.lemma_3_2 import lemma_3_2 as lemma_3_2
from bounds.results.paper.lemma_6_1 import lemma_6_1 as lemma_6_1
from bounds.results.paper.lemma_6_2 import lemma_6_2 as lemma_6_2
from bounds.results.sharp_bound import sharp_bound as sharp_bound
from bounds.results.talk.depth_deviation import depth_deviation as depth_deviation
from bounds.results.talk.huber_rates import TALK_RATES as TALK_RATES, talk_rate as talk_rate
