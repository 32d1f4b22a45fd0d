"""Label sets, labelled arrays and tables."""
