"""Regular expressions for the phrases with which a reply accepts, disputes or declines a finding.

`replies` applies them. Each pattern is matched against one clause in lower case, with contractions
spelled out ("do not") and code replaced by `code`.
"""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


_CHANGED = (
    "fixed|done|addressed|resolved|updated|added|removed|changed|corrected|applied|implemented|"
    "renamed|moved|replaced|refactored|reverted|deleted|dropped|switched|adjusted|clarified|"
    "reworded|rewrote|rewritten|reworked|simplified|extracted|cleaned|improved|converted|wrapped|"
    "documented|split|pushed|committed|incorporated|adopted|modified|amended|tweaked|restored|"
    "consolidated|standardi[sz]ed|aligned|tightened|hardened|patched|inlined|migrated|bumped|"
    "pinned|rephrased|revised|enhanced|reordered|guarded|introduced|unified|centrali[sz]ed|"
    "adressed|commited|solved|refined|reduced|rolled back|got rid of|went with|taken care of"
)
_CHANGE = (
    "fix|do|address|update|add|remove|change|correct|apply|implement|rename|move|replace|refactor|"
    "revert|delete|drop|switch|adjust|clarify|reword|rework|simplify|extract|clean|make|push|use"
)
_CHANGING = (
    "(?:fix|do|address|updat|add|remov|chang|correct|apply|implement|renam|mov|replac|refactor|"
    "revert|delet|dropp|switch|mak|us|extract|wrapp|convert|inlin|splitt|sett|follow|modify)ing"
)
_ON_PURPOSE = (
    "by design|on purpose|(?:deliberate|intentional|purpose|purposeful|conscious)ly|"
    "as (?:designed|intended)"
)
_CHANGED_ZH = (
    "修|改|更改|更正|纠正|删|加|补|调整|更新|处理|解决|移|去|优化|拆|替换|换|完成|提交|重构|"
    "采纳|固定|增|抽|合并|升"
)

# The reply says that the change was made, or promises to make it.
ACTED = _any(
    rf"^(?:(?:ok|okay|yes|yep|also|now|just|all|and|so|but|already|status"
    rf"|thanks|sure|yeah) )*(?:{_CHANGED})\b"
    # Skip a verb that is used as an adjective, as in "Deleted rows are filtered out."
    r"(?!-| (?:elsewhere|because|my mind|for (?:a|good) reason"
    r"|nothing|none|no |(?:this|that) way|like th)"
    r"| (?!(?:it|this|that|and|as|so|but|now|thanks|they|which|what)\b)\w+ (?:is|are|can|do"
    r"|does|will|must|default|have|has)\b)",
    rf"\b(?:i|we) (?:have |had )?(?:now |just |also |already |since )?(?:(?:gone|went) ahead and )?"
    rf"(?:{_CHANGED}|made (?:the|this|that|a|those|these) (?:\w+ )?(?:change|commit|fix"
    rf"|update)s?)\b"
    r"(?!.*\b(?:because|(?:this|that) way)\b)",
    r"(?:^|\bi (?:have |just )?|ahead and )(?:made|did|making) (?:it|this|so|(?:the |these |those "
    r"|some )?(?:\w+ )?(?:change|correction|improvement|fixe?)s?)(?: now| too)?$",
    r"^(?:i |we )?(?:have )?(?:took|taken|used|followed) (?:your|the) (?:suggestion|advice)\b",
    r"^(?:tests?|checks?|guard|docs?|comments?|example|typos?) (?:added|updated|fixed)$",
    r"^(?:suggestion )?accepted(?:$| and\b)|\band (?:done|fixed)$|\bshould be (?:good|ok) now$",
    rf"\b(?:has|have) (?:now |already |since )?been (?:{_CHANGED})\b",
    rf"\b(?:is|are) now (?:{_CHANGED})\b|\b(?:is|are|was|be|already) (?:fixed|addressed"
    rf"|resolved)\b",
    rf"\b(?:{_CHANGED}) (?:it |this |that )?(?:in|with|by|via|at) (?:commit|sha\b|the (?:latest"
    rf"|last))",
    r"(?:^|\b(?:i|we|yes|ok|sure|cool|so) )(?:will|shall|am (?:just )?going to|gonna) "
    rf"(?:go (?:ahead|back) (?:and|to) |also |just )?(?:{_CHANGE})\b",
    rf"^let (?:me|us) (?:{_CHANGE})\b|^on it\b",
    # Only a short clause. A longer one may be an objection: "Removing this breaks the API."
    r"^(?:fixing|updating|removing|changing|adding|renaming)(?: it| this| that| them| these)?"
    r"(?: now| too| as well| as suggested| in (?:sha|the next \w+))?$",
    r"\bnow (?:uses?|returns?|checks?|handles?|validates?|raises?|throws?|includes?|calls?)\b",
    r"^please (?:fix|apply|address|implement|commit|create and)\b|^fix(?: it| this)?$",
    r"\bapply (?:the )?changes? based on\b|^(?:commit )?sha$",
    rf"已经?(?:[在将把按于][^，。]{{0,30}}?)?(?:添|{_CHANGED_ZH})",
    rf"(?<![不没别])(?:{_CHANGED_ZH}|放到"
    rf"|挪)(?:[改复除正]?[好完掉上过成为到在]?[^，。因不太]{{0,14}}?)(?:了|完毕)",
    rf"我(?:来|再|去|会|先|稍后|晚点|马上|可以)?(?:{_CHANGED_ZH})|(?:{_CHANGED_ZH}|弄)一?下$|搞定",
)

# The reply agrees, as in "Good catch". A later "but" can cancel this.
AGREED = _any(
    r"\b(?:good|nice|great|fair|valid|excellent) "
    r"(?:catch|point|call|idea|spot|find|suggestion|one|shout|eye|bot|feedback|concern)",
    r"\bagreed?\b|\bmakes? (?:\w+ )?sense\b|\bwell spotted\b",
    r"\b(?:sounds|seems) (?:good|right|reasonable|better)\b|\bof course$|\bcan do$|^roger\b",
    r"\b(?:you|bot|copilot|gemini|coderabbit|claude|codex|cursor|ai|rabbit) (?:are|is|were|was) "
    r"(?:\w+ly |quite )?(?:right|correct)\b",
    r"^(?:this|that|it) (?:is|seems|looks|sounds) (?:like )?(?:a )?"
    r"(?:valid|legit\w*|real|reasonable|true|right)\b",
    r"\bth(?:anks|ank you|x) for (?:the )?(?:catch|spott|point|flagg|notic)",
    r"^(?:o+ps|whoops|d'?[ou]h)\b|\bmy (?:bad|mistake)\b|\b(?:i|we) (?:missed|forgot|overlooked)\b",
    r"(?<!\w)\+1\b|👍|:thumbsup:|🙆|👌",
    r"^(?:oh |ah )?(?:(?:ok)+|okay|sure|yes|yep|yup|yeah|right|true|indeed|ack|got it|nice|lgtm)$",
    r"^(?:好的?|好嘞|可以的?|可|行|嗯+|对的?|收到|明白|了解)$|有道理|确实|说得?的?对|同意|^没错"
    r"|好建议|忘记?.{0,3}了",
)

# The reply says explicitly that the finding is wrong. The classifier never overrules this or
# `REFUSED`.
WRONG = _any(
    # Not "this caused a false positive", which is about the flagged code.
    r"(?:^|\b(?:is|are|was|be|as|like|seems|confirmed) )(?:\w+ ){0,2}false[ -]?(?:positive|alarm)",
    r"\bfalse[ -]positive (?:here|from|by)\b|\bhallucinat|\bbad bot\b|\b(?:bogus|spurious)\b"
    r"|^(?:-1|fp|n a)$|👎",
    r"(?:^|\b(?:this|that|you|suggestion|comment|finding|bot|copilot|gemini|claim|analysis|premise"
    r"|assumption) (?:is|are) |\bas )(?:just |simply |actually |completely |factually )?"
    r"(?:wrong|incorrect|mistaken|invalid|inaccurate|false)"
    r"(?: here| finding| suggestion| comment| about .*)?$",
    r"(?:^|\bas |^(?:this|that|it) is )(?:not (?:an? )?(?:real |actual |valid )?(?:issue|bug"
    r"|problem|applicable|valid|true)|(?:a )?non-? ?issue)(?: here)?$",
    r"[误誤][报報判]|不适用|不成立|建议(?:是错的|不对|有误)",
)

# The reply says explicitly that nothing will be changed.
REFUSED = _any(
    r"\bwontfix\b|(?:^|\b(?:i|we|as|so|this|that|it) )(?:will not|not going to) (?:be )?"
    rf"(?:{_CHANGE}|{_CHANGING}|fixed|changed|addressed)\b",
    rf"(?:^|\b(?:am|are|so|but) )not (?:{_CHANGING}|adopting|touching|taking)\b",
    r"^not (?:applied|implemented|adopted|changed|accepted|planned|now)$|\bnot planned$",
    r"^(?:but )?no(?: thanks| thank you)$|^but no$"
    r"|^(?:suggestion )?(?:declin(?:ed|ing)|rejected|dismissed)\b",
    r"(?:^|\b(?:so|with|made) )no (?:code |actual )?(?:changes?|action|fix)"
    r"(?: (?:is|are|was|were))?"
    r"(?: (?:needed|required|necessary|made|taken|planned|warranted))?(?: here| for .*| in (?:sha"
    r"|this).*)?$",
    r"\bnothing (?:to (?:fix|change|do|address)|(?:was )?changed)\b|^\w+ed nothing\b",
    r"^\w+(?:ed|ing) (?:\w+ ){0,2}without (?:a |any )?(?:code )?(?:changes?|fix|action)$",
    r"^(?:i am |we are |so |but )?(?:keep|leav|left|kept)\w* (?:\w+ ){0,3}"
    r"(?:as[ -](?:it )?is|unchanged)\b|\bdecided (?:against|not to)\b",
    rf"^(?:(?:this|that|it) (?:is|was) |(?:work\w+|resolved|closing) (?:as )?)?"
    rf"(?:{_ON_PURPOSE}|intentional|deliberate)$",
    r"^(?:暂时?|先|这次|这里)*不(?:用|需要|做|打算|予)?再?(?:修改|修复|改|处理|采纳|做|管"
    r"|动)[了动]?$|无需(?:修改|改动|处理)",
)

# The reply objects to the change, as in "Removing this would break the API".
OBJECTED = _any(
    rf"^(?:but |and |so |because )?{_CHANGING} (?:\S+ ){{0,8}}?(?:would|will|could|might|is not"
    r"|does not|is too|breaks|broke|causes|makes|means|requires|introduces|fails|leads|results"
    r"|crashes|defeats|adds|risks|needs|slows|loses|blocks|gives|changes (?:the|how|what)|hurts"
    r"|hides|leaks)\b"
    r"(?! (?:\w+ ){0,2}(?:sense|better|cleaner|clearer|simpler|easier|good|nice|fine|fix|help"
    r"|work$|solve|improve|hurt))",
    r"(?:删|去掉|改|加|换|移除)[^，。]{0,12}?(?:的话|反而|就会|后会|会(?:导致|报错|有|出|破坏|影响"
    r"|死|挂|崩|让))",
)
HARM = _any(
    r"\b(?:break|breaks|broke|fail|crash|deadlock|error|bug|race|regress|wrong|leak)|报错|导致|死"
    r"|崩|破坏"
)
# The reply says that the change was tried and then reverted.
UNDID = _any(
    r"\b(?:had to|so|but|then)(?: i| we)? (?:have )?(?:revert(?:ed)?|rolled|undid|backed)"
    r"(?: it| that| this| the (?:change|fix))?(?: out| again| back)?$|^so no$|又改回|又回滚",
)

# Phrases such as "resolved as ...", which sound like a fix but are about the thread, the backlog or
# an earlier choice.
CLOSES = _any(
    r"\b(?:resolv|clos|mark|dismiss|address)(?:ed|ing)"
    r"(?: (?:this|it|the)(?: thread| comment| conversation| one)?)? (?:as(?! suggested| requested"
    r"| follows| you| per| discussed| part| of| recommended)|without|since|because|with no)\b",
    r"\b(?:resolv|clos)(?:ed|ing|e) (?:this|the) (?:thread|comment|conversation)\b",
    r"\b(?:fixed|addressed|resolved) (?:long|years|months|ages) ago\b",
    r"已(?:确认|核实|评估|知|关闭|标记)",
)
FILED = _any(
    r"\b(?:add|open|creat|fil|logg?|rais|mov)(?:e|ed|ing)? (?:\w+ ){0,3}"
    r"(?:ticket|backlog|todo|debt|wish ?list|epic|roadmap|(?:an|new|parent|tracking"
    r"|follow[ -]?up) issue)\b",
    r"^(?:logged|filed|tracked|opened) (?:as |in )?(?:\w+-)?\d+$",
    r"(?:建|提|加|记)了?个? ?(?:issue|todo|工单)",
)
CHOSEN = _any(rf"\b(?:{_ON_PURPOSE})\b", r"故意|有意|特意|刻意|设计如此")

# A bare "Resolved" or "Addressed" may only mean "I have answered", so a refusal in the same reply
# overrules it.
HOLLOW = _any(
    r"^(?:\w+ )?(?:resolved|addressed)$|^\w+ing(?: it| this| that| them| these)?$"
    r"|^(?:commit )?sha$",
    r"\b(?:is|are|was|be|been|already) (?:addressed|resolved|done)\b(?!.{0,60}\b(?:sha|now)\b)",
    r"\bbe (?:fixed|addressed|resolved)\b|^(?:\w+ )?will do\b",
    r"^(?:addressed|resolved) (?:upstream|by (?:the|expla)|in the (?!la)|above)|^已经?(?:处理"
    r"|解决)$|已经?.{1,2}过",
)
# After a refusal, adding a comment, a test or a suppression supports the refusal and is no fix.
BACKS_UP = _any(r"\b(?:comments?|notes?|doc\w*|description|tests?|suppress\w*|noqa)\b|注释|说明")
# Polite words that can accompany a `HOLLOW` phrase without making it a refusal.
COURTESY = _any(r"\bsha\b|\bth(?:anks?|x)\b|\bplease\b|\bnow\b|^status$|^ok|谢|请", AGREED.pattern)
CONCEDES = _any(r"\b(?:anyways?|regardless|nevertheless|nonetheless|still|to be safe)\b|还是")

# The finding is wrong, or does not apply.
DISPUTED = _any(
    WRONG.pattern,
    r"\bfalse[ -](?:positive|alarm)",
    r"\bnonsense\b|\birrelevant\b|^(?:which |so )?(?:would|will) (?:break|fail)\b",
    r"\bnot (?:really |actually )?(?:an? |the )?(?:real |actual )?"
    r"(?:issue|problem|bug|concern|risk|typo|case|true|correct|accurate|valid|applicable"
    r"|relevant)\b",
    r"\b(?:does|do|did) not (?:really )?(?:apply|matter|make (?:any )?sense)\b",
    r"\bdisagree\b|\b(?:do not|cannot) agree\b|\bdo not think (?:so|this|that|it|we)\b",
    r"\b(?:cannot|can never|will never|will not|never|does not) (?:ever |actually )?(?:happen"
    r"|occur)",
    r"\b(?:is|are|it|we|code|this) (?:\w+ )?already "
    r"(?!(?:been )?(?:fixed|addressed|resolved|removed|updated|changed))\w+|^already (?:handled"
    r"|cover|check|validat|guard|exist|there|present|in place)",
    r"\b(?:cannot|could not|unable to) reproduce\b|\bnot reproducible\b|\bmakes no sense\b",
    r"\bthere is no (?:such|race|leak|bug|issue|problem|risk|typo)\b|\bnot how\b|\bmisread\b",
    r"\bdo not see (?:the|a|an|any) (?:problem|issue|bug)\b|^(?:it|that) (?:broke|fails)\b",
    r"^(?:handled|covered|checked|validated) (?:upstream|above|earlier|by the (?!new))",
    r"\b(?:works?|renders?|compiles?|runs?|passes) (?:just )?(?:fine|correctly|as (?:is"
    r"|expected))\b(?! now)",
    r"\b(?:this|that|it|code|which|they|these) (?:is|are) (?:actually |perfectly |completely )?"
    r"(?:correct|valid|safe|guaranteed|expected)(?: here| as| in| behaviou?r|$)",
    r"\b(?:suggest\w+|this|that|it) (?:\w+ )?(?:would|will) (?:actually )?(?:break|fail"
    r"|not work)\b",
    r"^(?:correct|fine|right) as (?:it )?(?:is|written)\b",
    r"^(?:no|nope|nah)$|^(?:no|nope) (?:it|this|that|we|the)\b",
    r"已经?(?:在[^，。]{1,20})?(?:判断|校验|检查|验证|判空|处理)过|(?:上游|上层|调用方|框架)已"
    r"|没这个问题|.没有?错",
    r"不对|不是(?:问题|bug)|不存在(?:这|该|此)|没有?问题|不会(?:出现|发生|为|有|导致)|理解错"
    r"|不同意",
)

PUT_OFF = _any(
    r"\b(?:follow[ -]?up|separate|another|future|later|next|different|subsequent"
    r"|follow[ -]on) (?:prs?|mr|pull request|issue|ticket|task|iteration|release|cleanup|change"
    r"|sprint|version|phase)\b|\b(?:a|in) follow[ -]?up$",
    r"\bafter (?:the|this) (?:\w+ )?(?:release|launch|merges|lands|is merged)\b|\bupcoming\b",
    r"\b(?:defer(?:red|ring)?|postpon\w+|tracked (?:in|as|by|separately))\b",
    r"\b(?:later(?: on)?|separately|in the future|afterwards|(?:this|that|it) next)$",
    r"\b(?:some ?other|another) (?:time|day)\b|\b(?:some ?day|one day|eventually|at some point)$",
    r"(?:后续|后面|以后|之后|下个|下次|另外?一?个).{0,8}(?:再|pr|版本)",
)

# The reply does not dispute the finding, but says that it will not be acted on here.
DECLINED = _any(
    r"\b(?:will not|cannot|not going to|not planning to|would rather not|prefer not to) "
    rf"(?:{_CHANGE})\b|\b(?:rather|prefer) not\b|\bwill pass(?: on\b|$)|\byagni\b",
    r"\bnot (?:fixing|changing|modifying|adding|removing|updating|addressing|applying|implementing"
    r"|adopting|doing|touching|taking)\b",
    r"\baccept(?:ed|able)? (?:the |this |that )?(?:risk|trade)|\bcan live with\b|\bpremature\b",
    r"\bknown (?:limitation|trade)|\bnot (?:in|for) this (?:pr|mr)\b|\blet us (?:not|keep|leave)\b",
    r"\b(?:deliberate|intentional)\b",
    *(cue.pattern for cue in (REFUSED, CHOSEN, FILED)),
    r"\b(?:is|are|was) (?:the )?(?:intended|desired)\b",
    r"\b(?:out of|outside|beyond|not in) (?:of )?(?:the |this )?(?:\w+ )?scope\b|\bpre-?existing\b",
    PUT_OFF.pattern,
    r"\bno (?:\w+ )?(?:changes?|action|fix|need)(?: is| are)? ?(?:needed|required|necessary|to|for"
    r"|$)",
    r"\bnot (?:really |strictly )?(?:needed|necessary|worth|important|a (?:priority|big deal))\b",
    r"\b(?:do|does) not (?:really )?(?:need|want|care)\b|\boverkill\b|\bover-?engineer",
    r"\b(?:keep|keeping|leave|leaving|left|kept) (?:\w+ ){0,3}(?:as[ -]is|alone|for now"
    r"|this way)\b",
    r"\b(?:i|we) (?:will|would rather|prefer to|would prefer to|would|want to|would like to"
    r"|like to) "
    r"(?:\w+ly |just )?(?:keep(?! (?:\w+ )?in mind)|leave|stick)\b|\bchanged my mind\b"
    r"|\bwill stay\b|^but (?:we|i) (?:do |still )?(?:need|want|rely)\b(?! to)",
    r"\b(?:is|are|be|seems?) (?:\w+ly )?(?:fine|ok|okay|acceptable|good enough|harmless)\b",
    r"^(?:ignor(?:e|ed|ing)|skip(?:ped|ping)?|unnecessary|fine|keeping|leaving|intended)\b",
    r"\b(?:unsupported|not supported) (?:by|in|on)\b|\bnot (?:possible|feasible|an option)\b",
    r"\bnot (?:related|part of|introduced)\b|\bunrelated to\b|\bnegligible\b",
    r"\b(?:consistent with|matches|follows|same as) (?:the )?(?:existing|other|rest|upstream)",
    r"\belsewhere\b|\bnot (?:yet )?(?:done|fixed|addressed)\b.*\bafter all\b|\brevert\w* (?:the"
    r"|that) fix",
    r"暂时?先?不|先不|不用了?[改加删]|不改|不需要|没有?必要|不必|无需|预期|保持(?:现状|原样|一致)",
    r"先这样|历史(?:原因|遗留)|影响不大|问题不大|不影响|不太?行|保留|算了|暂不|不在.{0,10}范围",
)

# The reply explains how the code works. If it mentions no change, it is nearly always a rebuttal.
EXPLAINED_WRONG = _any(
    r"\b(?:is|are|was|does|do|can|will|would|has|have) ?(?:not|never)\b|\bnever\b|\balways\b",
    r"\bthere (?:is|are) no\b|\baccording to\b|\b(?:is|are) (?:defined|imported|handled|checked"
    r"|set)\b",
    r"\bdoes (?:exactly )?(?:what|that|exist)\b|\bguarantee|\bexists?\b",
    r"\b(?:is|are) (?:needed|required|necessary)\b|\bexactly (?:the|what|why)\b",
    r"^需要|必须|不然|不会|不可能|本来就|并不|并没|始终|一定会|已经有",
)
EXPLAINED_CHOICE = _any(
    r"\bbecause\b|\bonly\b|\b(?:we|i) (?:need|want|use|prefer|rely|chose)\b|\bprefer\b|\bjust (?:a"
    r"|for)\b",
    r"\b(?:is|are) (?:used|meant|temporary|generated|copied)\b|\bfor now\b",
    r"\b(?:backwards?|compat\w+|legacy|convention|on the contrary)\b",
    r"因为|为了|兼容|只是|只有|只会",
)

# Adding a comment that says why the code stays as it is does not count as a fix.
ONLY_EXPLAINED = _any(r"\b(?:comment|note|doc\w*)\b.*\b(?:intentional|deliberate|by design)")

CONTRAST = _any(
    r"^(?:but|however|though|although|that said|unfortunately|even so|except|yet|just not|sadly"
    r"|alas)\b|^still$",
    r"^(?:但|不过|可是|然而)",
)
# Words such as "if" and "not", which make the rest of their clause hypothetical or untrue.
UNDOES = _any(
    r"\b(?:not|never|no|cannot|if|unless|whether|(?<!for )once|until|could|nothing"
    r"|tried|would have|suppose)\b|^(?:had|when|after|originally|initially|at first) ",
    r"不|没|未|如果",
)
UNSURE = _any(
    r"\b(?:not sure|unsure|no idea|do not know|do not understand|wdyt|will (?:look|check|think"
    r"|ask))\b",
    r"\bnot (?:\w+ ){1,4}yet$|\bneed to (?:think|ask|check|look)\b",
    r"\bdepends on\b|\bhard to (?:say|tell)\b",
    r"\blet me (?:look|check|think|see|ask)\b|\bnot (?:yet )?(?:done|fixed|addressed|resolved)\b",
    r"不确定|不清楚|不太懂|我看看|看一下|再想想",
)
# Words that may cancel a bare agreement before them. An admission ("I did not know") does not.
DEMURS = _any(
    r"^(?!.*\b(?:did|was|were|had) not\b)(?!.*\bnot (?:sure|know)\b).*"
    r"\b(?:not|never|nothing|cannot|stays?|accept (?:that|it|the risk)"
    r"|if you want.{0,40} to (?:crash|break|fail))\b|^.*不(?!好意思|错)"
)
PLEASANTRY = _any(
    r"^(?:many )?(?:thanks?|thx|ty)(?: you)?(?: a lot| \w+ much| again)?(?: for(?: \w+){1,3})?$",
    r"^(?:hi|hello|hey|cheers|good (?:morning|afternoon|evening|night))\b|^(?:谢谢|多谢|感谢)$",
)
# The classifier alone can never read a sentence with one of these words as an acceptance.
HEDGES = _any(
    r"\b(?:not|never|no(?! longer| problem| worries)|cannot|nothing|but|though|however|already"
    r"|if|had|except|would have)\b",
    r"^(?:when|after|resolved|closed|marked|addressed|\w+ing)\b|不|没|未|但",
    UNSURE.pattern,
)
