# Added to the scanner's own rules, which know providers' formats but not these.
rules:
  # The scanner reports a key id only when its secret is within five lines.
  - id: ocr-web.cloud-key-id
    name: The id of a cloud access key.
    pattern: '\b(A[KS]IA[0-9A-Z]{16}|LTAI[0-9A-Za-z]{12,20})\b'
    confidence: medium
    pattern_requirements:
      ignore_if_contains: [example, xxxx]

  - id: ocr-web.token
    name: An ocr-web token or a webhook signing secret.
    pattern: '\b(ocrw_[A-Za-z0-9_-]{24,}|whsec_[A-Za-z0-9+/=]{24,})'
    min_entropy: 3.5
    confidence: high

  # The rules below know a secret only by its place, so guessed_secrets.py judges its value.
  - id: ocr-web.guess.quoted
    name: A value under the name of a password or key.
    pattern: |-
      (?x)
      (?i: passw(?:or)?d | pwd | secret | token | credentials?
         | (?:api|access|secret|private|auth|signing|encryption)[_-]?key )
      ["']?\]?\ {0,8} (?: :\ ?\w{1,12}\ ?= | := | => | [:=] ) \ {0,8}
      ["']([!\#-&(-~]{6,200})["']
    confidence: medium

  - id: ocr-web.guess.bare
    name: A value under the name of a password or key.
    pattern: |-
      (?x)
      (?i: passw(?:or)?d | pwd | secret | token | credentials?
         | (?:api|access|secret|private|auth|signing|encryption)[_-]?key )
      \ ?[:=]\ ? ([A-Za-z0-9_+/=!@\#^-]{8,200}) (?: [\s"'`,;&)\\] | $ )
    confidence: medium

  - id: ocr-web.guess.header
    name: A value in an Authorization header.
    pattern: '\b(?:[Bb]earer|Basic) ([A-Za-z0-9_.~+/-]{16,200}={0,2})'
    confidence: medium

  - id: ocr-web.guess.model-key
    name: A key in the form that many model providers use.
    pattern: '\b(sk-[A-Za-z0-9_-]{30,200})'
    min_entropy: 3.5
    confidence: medium
