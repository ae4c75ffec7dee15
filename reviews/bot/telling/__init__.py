"""Post the bot's comments, summary and check to the forge, each exactly once.

Start with `publishing`. `board` reads what is already posted. `comments`, `summary` and `result`
write the line comments, the summary and the check.
"""
