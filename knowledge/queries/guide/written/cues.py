"""The words, in English and Chinese, by which `judging` tells a rule from other text."""

import re

FIRM = re.compile(
    r"\b(?:must|may not|(?:should|shall|we) (?:always|never|not)|(?:is|are) (?:required|mandatory"
    r"|preferred|banned|forbidden|prohibited|not (?:allowed|accepted|permitted))|we (?:require"
    r"|prefer|avoid|do not|don't)|will (?:not be (?:merged|accepted|reviewed)|be (?:closed"
    r"|rejected)))\b|(?:^|[,;:—–-] ?|\b(?:and|but|so|please) )(?:never|always|do not|don't|avoid"
    r"|prefer)\b|必须|禁止|严禁|不要(?!求)|不得|不能|不允许|不应|避免|优先(?!级)|一律|务必|切勿"
    r"|请勿|只能|统一[使用通走]",
    re.I,
)
MILD = re.compile(
    r"\b(?:should|shall|needs? to|ha(?:ve|s) to|make sure|be sure|ensure|(?:is|are) expected to"
    r"|we (?:use|follow|expect|ask)|please (?!note|see|refer|read|feel|let|reach|contact|ask"
    r"|check|visit|use the)\w+|belongs? in|go(?:es)? (?:in|through))\b"
    r"|应该|应当|应[使保放通遵在以为]|需要|确保|保持|遵[循守]|请[先在使确]|尽量|须",
    re.I,
)
ORDER = re.compile(
    r"(?:please |only |also )?(?:use|keep|add|write|run|put|place|name|prefix|follow|include"
    r"|update|return|raise|throw|wrap|validate|document|import|define|declare|pass|treat|store"
    r"|sign|squash|rebase|open|discuss|target|split|limit|mark|mock|test|log|handle|reuse|extend"
    r"|regenerate|preserve|favou?r|call|format|link|reference|start|end|leave|remove|escape|set"
    r"|sanitize|annotate|flag|reject|require|give|fix|delete|register|implement|specify|verify"
    r"|check|no)\b(?![:(-])(?! cases?\b| files? (?:are|go))"
    r"|使用|采用",
    re.I,
)
"""Matches at the start of a sentence."""
PERMITS = re.compile(
    r"\b(?:can|could|might|may(?! not| only)|is fine|okay|optional(?:ly)?|probably|usually"
    r"|sometimes|if you(?:'d)? (?:want|like|wish|prefer)|should (?:see|now|work|be able|get))\b"
    r"|可以|也可|可选|不要求",
    re.I,
)
"""It offers a choice, or says what happens."""
STATES = re.compile(r"\b(?:is|are|uses?|lives?|go(?:es)?|follows?|stays?)\b|使用|采用|放在", re.I)
CONDITION = re.compile(r"(?:if|when(?:ever)?|for|before|after|in|while)\b[^,]{3,120}, ", re.I)
NEGATION = re.compile(r"\b(?:no|not|never|avoid|don'?ts?|without)\b|[不勿禁别]|避免", re.I)
FORBIDDING = re.compile(
    r"\b(?:never|avoid|don'?ts?|not|forbidden|prohibited|anti-?patterns?|bad|wrong|mistakes"
    r"|pitfalls|flag|reject|smells?)\b|禁止|严禁|不要|不得|避免|反模式|错误示|反例",
    re.I,
)
"""A heading or a lead-in under which the items are what not to do."""
PROHIBITION = re.compile(r"(?:please )?(?:do not|don't|never|avoid)|禁止|严禁|不要|避免", re.I)
"""The whole of a heading or a lead-in that can be put before each of its items."""
CONTRAST = re.compile(
    r"\b(?:instead|rather than|because|so that|otherwise)\b|, not |; (?:never|do not)"
    r"|而不是|而非|否则|以免",
    re.I,
)

LEANS_BACK = re.compile(
    r"(?:this(?! (?:project|repo|repository|codebase|package|module|directory|folder|crate)\b)"
    r"|that|these|those|it|its|they|their|them|such|then|also|and|but|or|so|otherwise|instead"
    r"|however|here|there|both|either|each of|again|finally|next|now|first|second|once"
    r"|alternatively|note|additionally|furthermore|similarly|likewise|therefore|thus|hence"
    r"|for (?:example|instance)|in (?:this|that|these|those|such|addition|particular|other)|e\.g"
    r"|i\.e|see|examples?|why|to do (?:this|so)|if (?:so|not|it|this|they|that)|after (?:that"
    r"|this)|the (?:same|latter|former)|(?:make sure|ensure|keep) (?:it|they|them|this)"
    r"|most importantly|must|should|exceptions?|reason|rationale|good|bad|wrong|correct|fix"
    r"|problem|solution|cause)\b|[(（这该此其它]|否则|然后|但是?|因此|所以|例如|另外|同时|以上"
    r"|上述|示例|举例|比如|原因",
    re.I,
)
"""Matches at the start of a sentence that needs the one before it."""
EXCEPTION = re.compile(
    r"(?:except|unless|however|but|only|the (?:only )?exception)\b"
    r"|但|除非|例外",
    re.I,
)
"""Matches at the start of a sentence without which the one before it says too much."""
POINTS_ELSEWHERE = re.compile(
    r"\b(?:above|below|the following|as follows|here|this (?:file|document|guide|section|page"
    r"|step|list|table|way|case)|these|(?:do|use|run|follow|change|edit) (?:this|it|them|so"
    r"|that)\b|tests? for it)\b|这里|此处|以下|如下|下面|上面|上述|下列|本文[件档]|[上下]表",
    re.I,
)
SEE_ALSO = re.compile(
    r"\b(?:see|read(?:ing)?|refer to|consult|check out|look at|described in|documented in)\b"
    r"|[参详]见|参考|阅读|查阅",
    re.I,
)

RULE_HEADING = re.compile(
    r"convention|style|standard|rule|guideline|principle|constraint|invariant|requirement|polic"
    r"|pattern|gotcha|pitfall|boundar|naming|error handling|commit|pull request|\bprs?\b|test"
    r"|规[范则]|约[定束]|风格|原则|要求|注意|红线|边界|提交|测试",
    re.I,
)
RULE_LIST = re.compile(
    r"conventions|\bstyle\b|standards|\brules\b|invariants"
    r"|规[范则]|约[定束]|风格",
    re.I,
)
"""Under such a heading, a plain statement is a rule too."""
OTHER_HEADING = re.compile(
    r"\bmerg(?:e|ing)\b(?! req)|backport|\bstale\b|closing|joining|priorit|governance|\bvot(?:e"
    r"|ing)|committers?$|for maintainers|debugging|profiling|\bide\b|\brtk\b|gitnexus|^`[^`]*`$"
    r"|git hooks|security (?:bugs?|issues?)|vulnerab|^(?:why|rationale"
    r"|原因|参考)$|licen[cs]|conduct|thank|acknowledg|table of contents|^contents|^toc$|credits"
    r"|sponsor|install|set ?up|setting up|prerequisite|quick ?start|troubleshoot|\bfaq|community"
    r"|contact|getting help|questions|(?:report|submitt|fil|open|creat)\w{0,3} (?:an? )?(?:bug"
    r"|issue)|bug reports?|feature requests?|suggesting|triag|\bissues?(?: guidelines"
    r"| reporting.{0,20})?$|versioning|\breleas(?:e|es|ing)\b|roadmap|maintainers?$|becom|recogni"
    r"|resources|further reading|references$|recent changes|history|\bexamples?\b|\bstatus\b"
    r"|\bpersona|\brole\b|identity|\btone\b|communicat|\bresponses?\b|(?:output|comment|review"
    r"|report) (?:format|style)|tool (?:use|usage|call)|\bmcp\b|\bskills?\b|sub-?agent"
    r"|\bsessions?\b|\bmemory bank|\bbeads\b|slash command|(?:not to|don't|do not) (?:flag|review"
    r"|comment)|许可|协议|行为准则|致谢|感谢|鸣谢|^目录$|安装|环境[搭准配]|快速开始|常见问题|联系"
    r"|社区|发布|报告|角色|沟通|回复|输出格式|示例|变更记录",
    re.I,
)
"""Nothing under such a heading is a rule for someone who changes the code."""
BOILERPLATE = re.compile(
    r"code of conduct|\blicensed under|\bthank|\bwelcome|\bappreciate|feel free|\bhesitate"
    r"|\bhappy to|\bwe(?:'d| would)? love|\brespectful|\bpatient\b|\bafraid|\bworry|\bdiscord\b"
    r"|\bslack\b|mailing list|stack overflow|\bfork (?:the|this)|\bclone (?:the|your)"
    r"|good first issue|ready for review|install instructions|(?:submitting|filing"
    r"|reporting) (?:an issue|a bug)|no need to|make your changes?\b|^install|working on (?:it"
    r"|a fix|the)|security (?:issues?|vulnerab\w+)|(?:is|are|have [\w. ]{1,30}) installed"
    r"|\bgit (?:clone|checkout|push|remote|config)\b"
    r"|安装|安全漏洞|行为准则|感谢|欢迎|谢谢|钉钉|微信|邮件列表|克隆",
    re.I,
)
FOR_AGENTS = re.compile(
    r"\byou(?: are|'re) (?:an?|the)\b|\byour (?:role|job|task|goal|response|answer|reply|training"
    r"|knowledge|context|output|review|work)\b|\bact as\b|\b(?:claude|copilot|codex|gemini"
    r"|coderabbit|chatgpt|jules|cursor rules?|windsurf|serena|context7|(?:sub-?)?agents?"
    r"|assistants?|llms?|mcp|skills?|slash commands?|context window|plan mode|todo ?(?:list"
    r"|write)|web ?(?:search|fetch)|apply_patch|ripgrep|chain.of.thought|never cancel"
    r"|set (?:the )?timeouts? to|review comments?|findings|not just your|hallucinat\w*|worktrees?"
    r"|(?:read|edit|write|bash|grep|glob|task|search|shell|browser) tools?|tool calls?|heredocs?"
    r"|(?:this|each|every|new|the current|per) (?:session|conversation|turn|task)|in chat|sandbox"
    r"|the (?:user|human|operator)(?!'s (?:data|input)| (?:interface|input|experience))"
    r"|user(?:'s)? (?:approv|confirm|permission|request|ask|explicit|instruct|consent|says)\w*"
    r"|(?:unless|until|when|if|only|without)(?: \w+){0,3} (?:asked|requested|instructed|told"
    r"|asking)|explicit(?:ly)? (?:\w+ )?(?:approval|permission|confirmation|request|instruct"
    r"|ask)\w*|ask (?:first|for (?:clarif|confirm|permission)\w*|before)|stop and|clarifying"
    r"|apologi\w*|respond in|your changes? (?:are|is) done|guess\w*|fabricat\w*|invent|claim\w*"
    r"|pretend)\b|\b(?:do not|don't|never) (?:flag|assume)\b|`(?:rtk|rg|grep|sed|cat|gh|bd|cd|ls"
    r"|find)[ `]|`/[a-z-]{2,30}`|\b(?:AGENTS|CLAUDE|GEMINI)\.md"
    r"|本轮|读取(?:文件|实现|代码)|如需了解|你是|助手|智能体|子代理|[向问与经由等]用户"
    r"|用户(?:明确|确认|要求|同意|许可|授权|指[示定])|回[答复]|对话|会话|臆测|编造|猜测",
    re.I,
)
FOR_REVIEW_BOTS = re.compile(
    r"\b(?:(?:do not|don't|never|avoid|only|skip|no need to) (?:\w+ )?(?:flag|comment(?:ing)? on"
    r"|suggest|report|rais|review|nitpick|mention|recommend|prais|complain|request|warn"
    r"|summari)\w*|focus(?:es|ing)? on|pay (?:\w+ )?attention|^review|review(?:ing)? (?:for|the"
    r"|this|as|only)|nitpicks?|be (?:concise|brief|specific|constructive|direct|strict|thorough"
    r"|polite)|severity|false positives?|(?:review|your|inline) comments?|feedback|findings?"
    r"|when reviewing)\b|重点关注|审查|评审意见|评论|中文",
    re.I,
)
PLATITUDE = re.compile(
    r"\b(?:best practices?|clean|readab\w+|maintainab\w+|meaningful|descriptive|clear(?:ly)?"
    r"|concise|proper(?:ly)?|appropriate(?:ly)?|consistent(?:ly)?|high[- ]quality|good|simple"
    r"|idiomatic|(?-i:YOU MUST)|comprehensive(?:ly)?|thorough(?:ly)?|gracefully|robust|solid|dry"
    r"|kiss|yagni|(?:as|if|when|where) (?:needed|necessary|possible|applicable)"
    r"|existing (?:\w+ )?(?:patterns?|style|conventions?)|relevant|unnecessary|over-?engineer\w*"
    r"|self-review|hard-to-understand|secrets|credentials|accordingly|consider|some|certain|stuff"
    r"|(?:ci|all) checks|a description|carefully|correctly)\b"
    r"|所有 CI|最佳实践|清晰|简洁|可读|可维护|合理|适当|良好|有意义|高质量|必要",
    re.I,
)
CONCRETE = re.compile(
    r"`|\d|\w[./_]\w|(?<=[a-z,] )(?!PRs?\b|Git|Pull|Issue)[A-Z][A-Za-z]|(?<!Gi)[a-z][A-Z]"
    r"|[\u4e00-\u9fff] ?[A-Za-z]{2}"
)
"""Code, a number, a path or a proper name: something that is this project's own."""
PROCESS = re.compile(
    r"\b(?:pull requests?|prs?|commits?|changelog|changesets?|tests?|branch|issue|sign(?:ed)?-off"
    r"|breaking|backwards?|generated|migrations?|dependenc\w+)\b"
    r"|提交|测试|分支|兼容|生成|迁移|依赖",
    re.I,
)
"""What a first pull request is sent back for."""

ESSENTIAL = re.compile(
    r"\b(?:dco|cla|sign(?:ed)?[- ]off|conventional commits?|(?:pr|pull request) titles?"
    r"|commit messages?|change(?:log|set) (?:entry|entries|file)|news (?:entry|fragment)"
    r"|regression tests?|(?:add|include|write|with|have|need|require)s? (?:\w+ ){0,2}tests?"
    r"|before (?:you )?(?:commit|submit|push|open|send)\w*|by hand|(?:base|target) branch"
    r"|(?:issue|discussion) (?:first|before)|(?:every|all|each|any) (?:new|public|exported|prs?"
    r"|pull|commits?|changes?))\b|提交前|提交信息|单元测试|所有",
    re.I,
)
"""What nearly every change has to get right."""

CHOICE = re.compile(
    r"\btypes?\b|\bkind\b|\bthis is an?\b|categor|\bareas?\b|\bscope\b|affected|platforms?"
    r"|browsers?|\bselect\b|\bchoose\b|\bone of\b|\bwhich\b|risk level"
    r"|类型|性质|范围|选择",
    re.I,
)
"""Boxes under such a heading are options to pick from, not things to do."""
DONE = re.compile(
    r"\b(?:i|i've|my|is|are|has|have|was|were|pass(?:es|ed)?|added|updated|ran|run|tested"
    r"|includes?|follows?|signed|documented|verified|checked)\b"
    r"|已|通过|添加|更新|补充",
    re.I,
)
