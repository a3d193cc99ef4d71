"""Pure functions over text: words, quantities, negations, sentences and their comparison."""
