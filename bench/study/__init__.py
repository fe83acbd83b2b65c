"""The whole comparison of Huang et al. (2015): their Table 1 and Figure 1, from our learners."""
