"""What review history teaches: rules that recur, their examples, and reasoned refusals."""
