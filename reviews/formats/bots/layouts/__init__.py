"""How each bot lays out the findings that it writes in a review body or in the conversation."""
