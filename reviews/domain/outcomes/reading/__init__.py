"""The small trained classifier that decides whether a thread's replies accept or refuse.

Start with `weighing`, which combines the classifier with the phrase rules. `features` turns a
thread into the classifier's input, and `model` loads and applies the weights.
"""
