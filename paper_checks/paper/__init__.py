"""The claims of Xie, Xu, Yao and Zhang."""
