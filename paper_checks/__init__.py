"""Verdicts on the claims of the paper and the talk, and the means to check your own."""

from paper_checks.cases import check_agreement, check_cases, check_witness
from paper_checks.finding import Claim, Finding, Plot, Trial, all_of, claim
from paper_checks.inequalities import check_identity, check_inequality
from paper_checks.running import Outcome, all_claims, find_claims, read_claims, run_claims, to_json
from paper_checks.slopes import check_rate
from paper_checks.tails import check_tail_bound

__all__ = [
    "Claim",
    "Finding",
    "Outcome",
    "Plot",
    "Trial",
    "all_claims",
    "all_of",
    "check_agreement",
    "check_cases",
    "check_identity",
    "check_inequality",
    "check_rate",
    "check_tail_bound",
    "check_witness",
    "claim",
    "find_claims",
    "read_claims",
    "run_claims",
    "to_json",
]
