"""Ask: a model's short answer from the top search hits, with every quotation checked."""
