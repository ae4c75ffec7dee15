"""The English and Chinese patterns that `judging` uses to recognise a rule.

They are matched against sentences in lower case, with each piece of code replaced by one `§`.
"""

import re

# How a sentence asks for something.


# Polite openings that can stand before an order: "please", "make sure to".
COURTESY = re.compile(
    r"(?:(?:please|also,?|important:|note:|critical:|in general,|generally,|ideally,|try to"
    r"|remember to|(?:be|make) sure to|(?:don't|do not) forget to|we (?:ask|expect) (?:that you"
    r"|you to|contributors to)|you(?:'ll| will)? (?:need|have) to|you (?:should|must)) "
    r"|请|注意[:：]|尽量){0,3}+"
)
# An opening clause that says when the order applies: "Before you commit, ...".
OCCASION = re.compile(
    r"(?:(?:when(?:ever)?|if|before|after|for|in|inside|on|to keep|to avoid) [^,]{1,90}+, "
    r"|(?:如果|若|当|在|对于|提交|修改|新增|添加)[^，]{1,40}+，)"
)
REQUEST = re.compile(r"\b(?:please|if you could|we ask that you|we encourage you to|be sure to) ")
# "Never call" is an order, while "never calls" and "always on" only describe.
COMMAND = re.compile(
    r"(?:do not|don't|avoid)\b|no (?!need|[^;,]{1,40} (?:is|are) )"
    r"|(?:never|always) (?!on\b|an?\b|the\b|§|\w{1,20}(?:[^su]s|[^e]ed)\b)"
)
CLAUSE = re.compile(r"; | [—–-] |, (?:so|but) ")
# A "must" in here is not what the sentence asks for.
ASIDE = re.compile(
    r"\([^()]{0,200}+\)|（[^（）]{0,200}+）|\b(?:(?:that|which|who)"
    r"|(?:when|if|because|since|whether|where)"
    r"(?: [^ ,]{1,30}+){1,3}) (?:must|should|needs?|ha(?:s|ve) to)\b"
)
# Strong obligation: "must", "is forbidden".
FIRM = re.compile(
    r"\b(?:must|shall|should (?:never|always))\b|\b(?:is|are) (?:mandatory|forbidden|banned"
    r"|prohibited|not (?:allowed|permitted|accepted))\b|\bwill (?:not be merged|not be accepted)"
    r"|\bwe (?:require|(?:do not|don't|never) (?:use|accept|allow))\b"
    r"|必须|禁止|严禁|不得(?!不)|不要(?!求)|不允许|不准(?!确)|请勿|切勿|务必|一律|不应|^避免"
)
# Weaker obligation: "should", "we prefer".
MILD = re.compile(
    r"\b(?:should(?:n't)?|needs? (?:to|an?|tests)|ha(?:s|ve) to|(?:is|are) (?:expected to"
    r"|preferred|required)|belongs? in|go(?:es)? in)\b"
    r"|^(?:we|(?:this|the|our) (?:project|repo|repository"
    r"|codebase)) (?:prefers?|follows?|enforces?|adheres? to|requires?)\b"
    r"|(?<![对响相])应(?:当|该|使用|遵|包含|放|保持|以|为)|需要?(?:同步|同时|包含|通过|遵|补|附"
    r"|添加|符合)"
    r"|须(?!知)|(?<![申邀])请(?!求)|确保|遵循|遵守|统一(?:使用|用|放|通过|走)|优先(?:使用|用)|放在"
)
# A sentence that starts with an imperative verb.
ORDER = re.compile(
    r"(?:only )?(?:use|prefer|keep|add|write|put|place|name|prefix|follow|include|update|wrap"
    r"|return|raise|throw|import|export|define|declare|mark|document|format|indent|sort|sign"
    r"|squash|rebase|target|base|pin|pass|call|store|log|mock|reuse|limit|split|separate|annotate"
    r"|regenerate|preserve|treat|locali[sz]e|translate|validate|escape|register|reference|link"
    r"|describe|explain|cover|bump|favou?r|stick|submit|open|send|start|end|make sure|ensure"
    r"|require|run|commit|edit|discuss) (?!(?:is|are|was|of|has|can|will|messages?|names?"
    r"|cases?|(?:\w{1,20} )(?:is|are|has|lives?))\b|[(=—–-])"
    r"|(?:使用(?!.{1,20}作为)|采用|用(?![户于例来途法])|[一每]个 ?pr|保持|添加|补充|更新(?!时间)"
    r"|编写|运行|执行|避免|优先"
    r"|统一|先)"
)
# A statement of practice that works as a rule: "We use tabs".
CUSTOM = re.compile(
    r"(?:we|(?:this|the) (?:project|repo|repository)) uses?\b|(?:我们|本?项目)[使采]用"
    r"|(?:\w{1,20} ){1,3}(?:follows?|(?:is|are) (?:formatted|wrapped|indented|named|written))\b"
)
# An entry in a list of files or commands.
LISTING = re.compile(r"§(?::|：| ?[—–(-])|(?:[^ :]{1,20}+ ){0,2}[^ :]{1,20}+[:：] ?§\.?$")
# An instruction to a review bot, which only hints at a rule: "Flag raw SQL".
OBJECTION = re.compile(r"(?:flag|reject) ")
RUNS = re.compile(r"\b(?:run|execute)\b|运行|执行")
# A flag or a command line is usually a tip, unless it is chosen over another way.
COMMAND_LINE = re.compile(r"(?<!\w)`(?:--?[a-z]|[a-z./][\w./-]{0,40}+ [a-z-])")
CONTRAST = re.compile(r"\b(?:instead|rather than|not|over|only|regenerate)\b|而不是|而非|统一")
# Makes a command a duty and not a tip: "before committing".
FOR_A_CHANGE = re.compile(
    r"\b(?:before|prior to) (?:you |each |every |any |an? )?(?:commit|push|submit|open|send|creat"
    r"|merg|pr\b|pull|request)|\b(?:after|when(?:ever)?|if) (?:you |any )?(?:chang|edit|modif|add"
    r"|touch|updat|mak)|提交.{0,10}前|推送前|(?:修改|改动|变更|新增).{0,20}[后时]"
)

# Why a sentence cannot stand alone.

# Words that refer to the surrounding text: "this", "the following".

LEANS = re.compile(
    r"^(?:it(?! (?:would|'d) be)|its|they|their|that|these|those|such|then|next|finally|now"
    r"|otherwise|instead|however"
    r"|but|and|or|so|thus|therefore|both|either|here|there|again|once|e\.g|i\.e|for (?:example"
    r"|instance)|if (?:so|not|it|they)|the (?:first|second|last|former|latter|rest|same|other))\b"
    r"|\b(?:this|these|those)\b(?! (?:project|repo|code ?base|package|crate|module|library|folder"
    r"|directory))|\b(?:the following|as follows|below|above|aforementioned|here|that case"
    r"|do(?:ing)? so|such cases?|step \d|that (?:file|list|way|script|command))\b"
    r"|^(?:why|reason|rationale|example|good|bad|correct|wrong|fix|solution|problem):|\btoo\.?$"
    r"|^(?:see|refer|read|note that)\b|^(?:\w+ ){1,3}(?:it|them"
    r"|one)\b(?! (?:if you|logical|change|pr|pull|feature"
    r"|sentence|class|component|topic|thing|commit))"
    r"|^(?:它|其|这|那|该|此|然后|接着|最后|否则|但|同时|另外|因此|所以|例如|比如|并且)"
    r"|如下|以下|下面|下列|下方|上述|上面|以上(?:步骤|规|内容)|这里|这些|这个|此处|参考|参见|详见"
    r"|阅读"
)
# A later sentence of a paragraph that refers to an earlier sentence.
LOOKS_BACK = re.compile(r"the |(?:[^ ,]{1,30}+ ){0,6}(?:it|them|they|there|also|each one)\b|也|还")
# A sentence that completes the ban before it: "Instead, use ...".
SEQUEL = re.compile(
    r"(?:instead|except|unless|the (?:only |one )?exception|(?:use|prefer|edit|run|call)\b)"
    r"|改用|除非|请改|应改"
)
NEGATION = re.compile(r"\b(?:never|not|don't|avoid|no)\b|禁|不|勿|避免")
# A heading or lead-in that turns each item of its list into a ban.
LIST_OF_BANS = re.compile(r"(?:never(?: do)?|do not|don't|don'ts|avoid|禁止|严禁|不要|禁止事项)")
# A heading or lead-in whose list items are mistakes, not things to do.
LIST_OF_FAULTS = re.compile(
    r"\b(?:never|not|don'ts?(?! ?(?:and|/))|avoid|forbidden|prohibited|anti-?patterns?|mistakes"
    r"|bad|wrong|ask first|flag|reject|red flags)\b|禁止|不要|避免|反例|错误示例"
)
# A lead-in that limits its list to one situation.
LIST_FOR_A_CASE = re.compile(r"\b(?:if|when|for|to|unless|either|one of)\b|如果|若|时")

# What a sentence, or the chapter that it is in, is about.

# Subjects other than changing the code: licences, conduct, setup and bug reports.

NOT_A_CHANGE = re.compile(
    r"\b(?:licen[sc](?:e|ed|ing)\b(?! header)|code of conduct|respectful|be (?:kind|patient|nice)"
    r"|thank|welcome|feel free|hesitate|afraid|worry|discord|slack|mailing list|forum|e-?mail us"
    r"|stack overflow|vulnerabilit|security (?:issue|bug|problem|report)|bug reports?|good first"
    r"|(?:report|file|filing|reporting) (?:an? )?(?:bug|issue)|(?:existing|duplicate) issues?"
    r"|feature requests?|issue (?:template|tracker)|steps to reproduce|questions?\b|fork|clone"
    r"|install(?:ed|ing)?\b|prerequisite|virtual ?env|your (?:machine|computer|editor|ide|path"
    r"|shell|account|system)|localhost|dev(?:elopment)? server|or (?:later|newer|higher)"
    r"|maintainers? (?:will|must|should|may)|committers?|release (?:manager|branch|process)"
    r"|(?:cut|publish|tag|make|making) (?:a|the) (?:new )?release|approvals?\b|approved? by"
    r"|(?<!which )(?<!if )you (?:can|may|might|could)\b"
    r"|should (?:now|see|work|be (?:able|enough|fine|ready|good))"
    r"|(?:no|not|n't) (?:need|have) to|if you(?:'d| would)? (?:want|like|wish|are (?:new|un|not))"
    r"|(?:be|is|a|have \w{1,20}) running|must (?:point|be set)|environment variable|browser"
    r"|while developing|click|button in|on github|write access|discouraged"
    r"|to (?:start|launch|see|view|debug|preview|get started)\b)"
    r"|n't (?:need|have) to"
    r"|许可|行为准则|感谢|欢迎|微信|钉钉|邮件|漏洞|复现|重现|提问|克隆|安装|下载|认领|发版|维护者"
    r"|版本 ?(?:[大高不>≥]|为)|点击|访问|留言|可以|搜索|启动|耐心|尊重|友善|fork"
)
# Instructions on how a coding agent or a review bot should behave.
STEERS = re.compile(
    r"\b(?:the user\b(?![-'])|ask (?:the|for|first|before|user)|(?:unless|when|if|until|without)"
    r" (?:being |explicitly |specifically |otherwise ){0,2}(?:asked|told|requested|instructed"
    r"|asking|permission|confirmation|approval)|explicit(?:ly)? (?:ask|request|approv|permi|user)"
    r"|you are (?:an?|the)\b|your (?:response|answer|reply|review|context|plan|training|task)"
    r"|(?:final|chat) (?:response|answer|message|summary)|(?:respond|reply|answer) (?:in|only)"
    r"|sub-?agents?|agents? (?:must|should)|claude|copilot|codex|gemini|coderabbit|assistant"
    r"|skills?\b|mcp (?:tool|server)|(?:read|edit|write|bash|search|task|§) tool|tool calls?"
    r"|context window|sandbox|plan mode|todo list|hallucinat|guess|apolog|conversation|this session"
    r"|(?:not|n't|never|only|avoid) (?:flag|comment(?:ing)? on|suggest|report|review|praise|assume"
    r"|nitpick|recommend|raise (?:issues|comments))|review comments?|when reviewing|reviewers? "
    r"(?:must|should)|be reviewed|focus on|nitpick|false positive|findings?\b|suggest(?:ions?|ing))"
    r"|\b(?:was asked|never cancel|timeouts? (?:to|of)|assumptions|before (?:editing|substantive)"
    r"|(?:for|by|an?|the) (?:ai|llm)\b|summary (?:§ )?files?|your (?:work|changes) (?:is|are) done)"
    r"|用户(?:确认|同意|要求|明确|许可)|开始任务|询问|回复|回答|对话|你是|主动|擅自|助手|子代理"
    r"|审查时"
    r"|评审时"
)
# Files and commands that only an agent is told about. These are also looked for inside backticks.
AGENTS_TOOLS = re.compile(
    r"(?:agents?|claude|gemini)\.md|co-authored-by|`(?:rg|grep|gh|cd|sed|cat|apply_patch|bd)[ `]"
    r"|`git (?:push|reset|stash|checkout|add|clean|commit|status|diff)(?:`| --hard| -A| \.)|`\.md`",
    re.IGNORECASE,
)
# General advice: "write clean code".
VAGUE = re.compile(
    r"\b(?:proper(?:ly)?|appropriate(?:ly)?|clean(?:ly)?(?! up)|readab|maintainab|meaningful"
    r"|descriptive|best practices?|good|high.quality|common sense|judge?ment|careful|cautious"
    r"|clear(?:ly)?\b|concise|simple\b|simplicity|consisten|idiomatic|gracefully|thorough|elegant"
    r"|comprehensive|efficient|sufficient|adequate|reasonabl|as needed|makes? sense|over-?engineer"
    r"|(?:where|when|if) (?:necessary|needed)|(?:existing|established|surrounding|our|project's)"
    r" (?:code |coding )?(?:style|patterns?|conventions?|standards|guidelines)|self-documenting"
    r"|premature|overly|unnecessar|verbose|composition over|\bdry\b|yagni|\bkiss\b)"
    r"|清晰|简洁|可读|可维护|合理|适当|良好|最佳实践|有意义|优雅|高质量|规范性|充分|过度"
    r"|现有.{0,4}风格"
)
# Names a specific convention or tool, which makes a rule specific.
CONVENTION = re.compile(
    r"\b(?:camel ?case|pascal ?case|snake.case|kebab.case|(?:upper|lower).?case|sentence case"
    r"|\d{1,3}[ -](?:spaces?|char|col|lines)|(?:two|four)[ -]space|tabs|(?:single|double) quotes"
    r"|semicolons?|trailing (?:comma|whitespace)|pep ?-?\d|type (?:hints|annotations)|docstrings?"
    r"|return types|(?:named|default) exports?|(?:absolute|relative|wildcard) imports?|in english"
    r"|table-driven|alphabetical|(?:license|copyright) header|[jt]sdoc|javadoc|doxygen|rustdoc"
    r"|gofmt|rustfmt|clippy|prettier|eslint|ruff|black|flake8|mypy|clang-format|rubocop|pytest"
    r"|vitest|jest|junit|pnpm|yarn|tailwind|generated (?:files?|code)|(?:american|british) )"
    r"|驼峰|下划线|个?空格|缩进|[单双]引号|分号|类型(?:注解|标注)|[中英]文|[大小]写"
)
# Names a technical subject, which makes a rule half specific.
TECHNICAL = re.compile(
    r"\b(?:dependenc|migration|network|database|public api|global|panic|exception|lock ?file|sql"
    r"|hard-?cod|user-facing|transaction|thread|import|schema|endpoint|mock|sleep|benchmark)"
    r"|依赖|迁移|数据库|硬编码|事务|异常|全局|接口"
)
# What most teams ask of every change. The name of the group is the rule's topic.
EVERY_CHANGE = re.compile(
    r"(?P<signing>\bsign(?:ed)?[- ]off|\bdco\b|\bcla\b|signed commits|签署|签名提交)"
    r"|(?P<changelog>\bchange ?log|\bchangeset|release notes?|news (?:entry|fragment)"
    r"|[更变][新更]日志)"
    r"|(?P<message>conventional commit|commit (?:message|subject|title)|subject line"
    r"|imperative (?:mood|form)|\b(?:pr|pull request) titles?|提交(?:信息|消息|说明)|pr ?的?标题)"
    r"|(?P<history>\b(?:rebase|squash|force.push|merge commits)|变基)"
    r"|(?P<branch>(?:against|target|targets|from|off|into|to|on) (?:the )?(?:§ branch|main\b"
    r"|master\b|develop\b|dev branch)|branch names?|(?:§|main|master|dev|develop) ?分支|分支命?名)"
    r"|(?P<scope>\b(?:one|single) (?:logical )?(?:change|feature|fix|topic|concern|thing|issue)\b"
    r"|unrelated (?:change|refactor|format)|separate (?:prs?|pull|commits?)\b|(?:prs?|requests?)"
    r" (?:small|focused)|(?:small|focused) (?:prs?|pull)|[一每]个 ?pr|无关的?(?:改动|修改))"
    r"|(?P<issue>(?:open|create|start with) an issue (?:first|before|to discuss)|discuss.{0,40}"
    r" (?:before|first)|(?:link|reference|mention).{0,25} issues?\b|关联.{0,8}issue|先.{0,16}讨论)"
    r"|(?P<tests>\b(?:add|include|write|with|have|needs?|requires?|by|update) (?:[\w-]{1,15} ){0,3}"
    r"tests?\b|\btests? (?:\w{1,9} ){0,2}(?:added|updated|included)"
    r"|(?:添加|补充|包含|附带|编写|附上|带有).{0,8}测试)"
    r"|(?P<checks>\b(?:tests?|checks|ci|lint\w{0,3}|suite) (?:must |should |still )?pass"
    r"|\bpass (?:all |the )?(?:tests|ci|lint)|通过.{0,8}(?:测试|检查)|测试.{0,4}通过)"
    r"|(?P<docs>\bupdate[sd]? (?:the )?(?:relevant )?(?:doc|readme)|更新.{0,6}文档|文档.{0,3}更新"
    r"|\b(?:docs|documentation) (?:\w{1,9} ){0,2}(?:added|updated)|changes to the doc)"
    r"|(?P<description>\bscreenshots?|\b(?:pr|pull request) description|截图|pr ?描述)"
    r"|(?P<compatibility>breaking changes?|backwards?.compatib|向[后下]兼容|破坏性)"
)
# A first heading that only names the file.
TITLE = re.compile(r"contribut|\.md\b|instructions|贡献")
# Headings of chapters that are not about changing the code.
OTHER_CHAPTER = re.compile(
    r"\b(?:licen[sc](?:e|ing)\b(?! header)|conduct|thank|acknowledg|credits|community|contact"
    r"|getting help|support$|questions?$|faq|report|bugs$|feature requests?|(?:suggest|request)ing"
    r"|(?:^|(?:filing|opening|creating|submitting|finding) (?:an? )?)issues?$|good first|triag"
    r"|releas(?:es?|ing)\b(?! note)|publish|deploy|backport|maintainers?|committers?|governance"
    r"|merging|reviewing|reviewers|review (?:process|order|format|output)|security (?:policy|issue)"
    r"|vulnerab|disclos|troubleshoot|debugging|install|prerequisite|set ?up\b|setting up|sponsor"
    r"|persona|role$|tone|communication|(?:response|output) (?:style|format)|tool (?:use|usage)"
    r"|sub-?agent|skills|planning|task management|agent behavio|working style"
    r"|cursor cloud|examples?$|roadmap)"
    r"|许可|协议$|行为准则|致谢|感谢|社区|联系|报告|反馈|提问|(?:提交|创建|新建) ?(?:issue|bug"
    r"|问题)"
    r"|发布|发版|部署|维护者|安装|环境(?:搭建|准备|配置|要求)|搭建|常见问题|角色|沟通|回复|示例$"
)
# Headings of chapters that describe the project or a procedure.
TELLING_CHAPTER = re.compile(
    r"\b(?:architecture|overview|structure|layout|stack|commands|getting started|quick ?start"
    r"|build(?:ing)?|running|environment|usage|issues|reference|development$|how .{0,30}works?"
    r"|(?:add|creat)ing)\b"
    r"|架构|概[述览]|结构|技术栈|命令|快速开始|构建|运行|环境|本地开发"
)
# Headings of chapters that hold rules.
RULES_CHAPTER = re.compile(
    r"\b(?:rules|conventions?|style|standards|guidelines|pull requests?|prs?|commits?|naming"
    r"|checklist|constraints|invariants|important|critical|gotchas|before)\b|规范|约定|规则|风格"
    r"|须知"
)

# A template's boxes that are tasks, and those that only sort or certify the pull request.

TASK = re.compile(
    r"\b(?:add(?:ed)?|updated?|r[au]n|pass(?:es|ed)?|included?|written|wrote|signed|follows?"
    r"|linked|documented|tested|covered|rebased|(?:re)?generated|bumped|formatted|attached"
    r"|created|made|entry|is|are)\b|已|添加|更新|通过|补充|运行|遵循"
)
NO_TASK = re.compile(
    r"\b(?:read|agree|understand|self-review|n/a|not (?:needed|applicable|required)|requires a)\b"
    r"|^(?:no\b|yes\b|(?:§|bug ?fix|new feature|breaking change|other)(?:$| ?[(:-]))|阅读|同意|无需"
)
# A heading over boxes that only classify the pull request: "Type of change".
CHOICES = re.compile(r"\b(?:types?|kind|category|areas?|affected|platforms?)\b|类型|性质|类别")
