"""The results of Xie, Xu, Yao and Zhang (arXiv:2212.13741), as printed and as repaired."""
