"""How each class of program on plain arrays is solved, until its verdict passes a proof."""
