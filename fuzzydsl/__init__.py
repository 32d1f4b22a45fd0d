"""A modelling language for fuzzy optimisation, regression and decisions."""
