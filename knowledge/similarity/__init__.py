"""Whether two comments say the same thing, by their words or by their meaning.

`measure.Similarity` is the one measure. `groups` and `findings` only decide which pairs to put
to it.
"""
