"""Rules that turn a critic's block scores into block weights, such as the median."""
