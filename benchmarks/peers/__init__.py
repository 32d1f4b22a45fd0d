"""The same models as a competent user of each other tool would write them. Each returns its optimal objective."""
