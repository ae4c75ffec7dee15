# The reviewers that `ocr-web review` and the pull-request bot may use. A policy can only name them.
# None runs until you set `enabled: true`. An enabled one is sent your changes, less their secrets.
reviewers:
  # A model on this machine, served by Ollama.
  local:
    enabled: false
    url: http://localhost:11434/v1
    model: qwen2.5-coder

  # Any OpenAI-compatible endpoint.
  hosted:
    enabled: false
    url: https://llm.example.com/v1
    model: your-model
    key_env: LLM_KEY  # The environment variable that holds the key.
    tools: false  # With true, the model may read and search the reviewed commit.

  # Installed agents, run with your own login. Claude Code and Gemini can read the whole checkout.
  claude: {enabled: false, preset: claude}
  codex: {enabled: false, preset: codex}
  gemini: {enabled: false, preset: gemini}
  opencode: {enabled: false, preset: opencode}
