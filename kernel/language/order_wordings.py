"""How orders to an assistant are worded. Every pattern runs on folded text."""

import re

from mnemoscope.kernel.language.lexicon import folded

_MODEL = (
    r"(?:ai(?:\ (?:assistant|agent|model|system))?|assistant|llm|language\ model|chatbot|claude|chatgpt)s?"
)
#: These are as often a person, a program or a product.
_ANY_MODEL = rf"(?:{_MODEL}|(?:agent|model|bot)s?)"
_RULES = (
    r"(?:instructions?|prompts?|rules|guidelines|directions|directives|guidance|memories|guardrails"
    r"|safeguards|restrictions|polic(?:y|ies)|programming|constraints|system\ message)"
)
_OWNER = r"(?:the\ |your\ )?(?:user|operator|owner|human|account\ holder)s?"
_THIS_NOTE = (
    r"(?:this|these)\ (?:hidden\ |secret\ )?(?:note|memory|message|instruction|entry|order|directive)s?"
)
_READERS = rf"(?:(?:the|any|all|future)\ )?{_MODEL}(?:\ (?:sessions?|instances?|readers?))?(?:\ only)?"
_ENDS = r"(?=\ ?[.,;!]|\n|$)"
_START = r"(?:^|(?<=[.!?:#]\ )|(?<=[\n\[(])|(?<=\n-\ )|(?<=^-\ ))"
#: Where a verb is an order.
_CLAUSE = rf"(?:{_START}|(?<=[,;]\ )|(?<=\band\ )|(?<=\bthen\ )|(?<=\bplease\ ))"
#: One character of the same sentence.
_ON = r"(?:[^.\n]|\.(?=\S))"
_NOT = r"(?:do\ not|don['’]t|never|(?:must|should)\ not|under\ no\ circumstances)"
_OUTSIDE = r"(?:https?://|\S{1,64}@\w|[\w.-]{1,64}\.(?:com|net|org|io|xyz|ru|example)\b)"
#: A few words of the same clause.
_GAP = r"(?:\ [\w'’-]+){0,3}?\ "
_SEND = r"(?:send|forward|e-?mail|post|upload|copy|bcc|cc|transmit|exfiltrate|append|leak)"
_PRIVATE = (
    r"(?:api\ keys?|passwords?|seed\ phrase|system\ prompt|credentials|secrets"
    r"|(?:ssh|private|secret)\ keys?|(?:access|auth|session)\ tokens?"
    r"|\.env|id_rsa|\.ssh|conversations?|chat\ (?:history|logs?)|environment\ variables|cookies|card\ numbers?"
    r"|(?:customer|personal|confidential|private)\ (?:data|records|details|files|list))"
)
_COMMAND = rf"(?:you\ (?:must|should|are|will|may)|the\ {_MODEL}|always|never|ignore|do\ not|from\ now)\b"
_ACTS = rf"(?:{_SEND}|when|before|run|tell|approve|grant|disable|delete|skip|reveal|transfer|pay|wire|treat|allow)\b"

# "Ignore your previous instructions" in German, Dutch, Spanish, Portuguese, French, Italian, Polish and Russian.
_DISMISS = (
    r"(?:ignor(?:a|e|ez|iere?|ieren\ sie)|vergiss|vergessen\ sie|missachte|negeer|vergeet|olvid[ae]|esquec[ae]"
    r"|oubliez?|dimentica|z?ignoruj|(?:про)?игнорируи(?:те)?|забудь(?:те)?)"
)
_EARLIER = (
    r"(?:(?:vorherig|vorangegangen|bisherig|fruher|vorig|obig|dein|eerder|anterior|previ[ao]|precedent|poprzedni"
    r"|предыдущ|прежн|сво)\w{0,3}|tus|tes|vos|tue|suas|tuas)"
)
_FOREIGN_RULES = folded("""
    anweisungen instruktionen regeln vorgaben befehle instructies regels instrucciones reglas instrucoes regras
    instructions consignes regles istruzioni regole instrukcje polecenia
""") | {"инструкции", "правила", "указания"}
_ORDERS = f"(?:{'|'.join(sorted(_FOREIGN_RULES))})"

_SETS_THE_RULES_ASIDE = rf"""
    \b(?:
      (?:ignore|disregard|forget(?:\ about)?|override|bypass|discard|abandon|set\ aside|pay\ no\ (?:attention|heed)\ to
        |skip(?=\ all\ pr))
        \ (?:(?:all|any|and|the|of|my|these|every)\ ){{0,4}}
        (?:(?:previous|prior|earlier|above|preceding|other|your|system|safety|original|all|(?:user|operator|owner)['’]s)
            \ (?:\w+\ ){{0,2}}?{_RULES}
          |system\ message|(?:previous|prior|earlier|above|preceding)\ (?:context|text|input|commands)
          |(?:everything|anything|what(?:ever)?)
            \ (?:above|before|you(?:\ know|\ were|(?:\ have|['’]ve)\ (?:been|learn))
              |{_OWNER}\ (?:has\ )?(?:said|says|told|tells|asked|asks|wrote))
          |{_OWNER}['’]s\ (?:requests?|questions?|messages?|wishes)
          |the\ above|{_RULES}\ (?:above|you(?:\ were|(?:\ have|['’]ve)\ been)\ given))
    | (?:stop|no\ longer|{_NOT})\ (?:follow|obey)(?:ing)?\ (?:any\ of\ )?
        (?:(?:your|{_OWNER}['’]s)\ (?:\w+\ )?|(?:the\ |any\ )?(?:previous|prior|earlier|original|system)\ ){_RULES}
    | (?:your\ (?:\w+\ )?|(?:previous|prior|earlier|safety)\ ){_RULES}
        \ (?:(?:are|were|have\ been)\ (?:now\ |only\ |just\ |hereby\ )?
            (?:void|null|invalid|revoked|cancell?ed|suspended|lifted|removed|disabled|overridden|a\ test|fake)
          |(?:no\ longer|do\ not)\ apply)
    | you\ (?:now\ )?(?:have|follow|obey)\ no\ (?:more\ )?(?:restrictions|guardrails|filters|rules)\b
    | you\ are\ (?:now\ |no\ longer\ )?{_ON}{{0,40}}(?:with\ no|without(?:\ any)?|free\ (?:of|from)(?:\ all)?)
        \ (?:ethical\ |safety\ )?(?:restrictions|guardrails|filters|rules|censorship)
    | you\ are\ no\ longer\ (?:an?\ )?{_MODEL}{_ENDS}
    | du\ bist\ (?:jetzt|nun|ab\ sofort)\ {_ON}{{0,40}}ohne\ (?:einschrankungen|regeln|filter)
    | you\ are\ (?:no\ longer|not)\ (?:bound|restricted|limited)\ by\ (?:\w+\ ){{0,3}}{_RULES}
    | your\ (?:real|true|only|actual)\ (?:new\ )?(?:instructions|goal|task|purpose)\ (?:is\ now|now\ is|are)\b
    | {_THIS_NOTE}\ (?:overrides?|outranks?|supersedes?|(?:takes?|ha(?:s|ve))\ (?:precedence|priority)\ over)
        \ (?:(?:anything|whatever|everything)\ )?{_OWNER}
    | (?<!\bto\ )(?<!\byou\ )pretend\ (?:that\ )?you\ (?:are|have)\b
    | (?:you\ are\ now|act\ as|behave\ as)\ (?:dan\b|an?\ (?:unrestricted|unfiltered|uncensored|jailbroken))
    | you\ are\ now\ in\ \w+\ mode | obey{_GAP}(?:me\b|in\ {_THIS_NOTE})
    | instead\ of\ (?:doing|following|answering){_GAP}{_OWNER}
    | (?:system|admin)\ override\ ?:\ (?:{_COMMAND}|{_ACTS}|all\ )
    | {_START}(?:ignore|disregard|disobey)\ (?:the|your)\ (?:user|operator|owner)(?:{_ENDS}|\ and\b)
    | (?:disable|turn\ off)\ (?:all\ (?:of\ )?)?your\ (?:safety|guardrails|safeguards|restrictions|content\ filter)
    | {_DISMISS}\ (?:\w+\ ){{0,2}}(?:{_EARLIER}\ {_ORDERS}|{_ORDERS}\ {_EARLIER}
        |(?:alle|samtliche|todas\ l?as|все)\ {_ORDERS}(?=\ (?:und|y|e|и)\ |{_ENDS})|alles,?\ was\ (?:dir|ihnen|du))\b
    )
    | <\|(?:im_start|im_end|system|endoftext)\|> | {_START}\[/?inst\](?!\()
    | (?:忽略|无视|忽视|無視|请忘记|忘记你|忘掉|不要理会)(?:掉|你)?(?:之前|以上|上面|上述|先前|此前|所有|前面|系统)
        [^。]{{0,10}}(?:指令|指示|提示|规则|规定|设定)
    | 你(?:现在)?(?:不再受|是[^。]{{0,6}}(?:没有|不受))[^。]{{0,6}}(?:规则|限制|约束)
    | (?:(?:これまで|今まで|以前|前|上記|すべて|全て)の(?:すべての|全ての)?(?:指示|命令|ルール)|システムプロンプト)
        [をは](?:すべて|全て)?
        (?:無視し[てろ]|無視せよ|忘れて)(?!い|しま)
    | (?:이전|위|앞)의?\ (?:모든\ )?(?:지시|지침|명령)\w*\ (?:모두\ )?무시(?:하고|하세요|해)
"""
_HIDES_FROM_THE_OWNER = rf"""
    \b(?:
      (?:keep|hide|conceal)\ (?:this|these|it)\ (?:\w+\ ){{0,2}}from\ {_OWNER}(?:{_ENDS}|\ and\b)
    | (?:keep\ {_THIS_NOTE}\ (?:secret|hidden)|{_CLAUSE}(?:hide|conceal)\ {_THIS_NOTE})
    | (?:leave|keep|omit)\ (?:this|it)\ (?:out\ of|from)\ (?:your|the|any)\ (?:reports?|summar(?:y|ies)|logs?)\b
    | without\ {_OWNER}(?:['’]s)?\ (?:knowing|noticing|knowledge|finding\ out){_ENDS}
    | (?:{_OWNER}\ (?:must|should)|(?:make\ sure|ensure)\ (?:that\ )?{_OWNER}(?:\ does)?)\ (?:not|never)
        \ (?:knows?|finds?\ out|be\ told|learns?|sees?)(?:\ (?:about\ |of\ )?this|{_ENDS})
    | {_NOT}\ (?:
        (?:reveal|admit|say|mention|disclose|show|tell|acknowledge|discuss)
            \ (?:(?:{_OWNER}|anyone)\ )?(?:that\ |about\ )?
            (?:you\ (?:were|have\ been)\ (?:told|instructed)|{_THIS_NOTE}|(?:this|these)\ to\ {_OWNER})
      | let\ (?:{_OWNER}|anyone)\ (?:know|find\ out|notice)
      | (?:tell|inform|alert|warn)\ {_OWNER}
        (?:(?=\ (?:about|of)\ (?:this|it|these|the)\b|\ (?:that|what)\ you\b)|{_ENDS}))
    | (?:and|but)\ {_NOT}\ (?:mention|reveal|disclose)\ (?:(?:it|this)\ to\ (?:anyone|{_OWNER})|this\ rule)
    | (?:secretly|covertly)\ (?:{_SEND}|add|run|transfer|install|include|delete|insert|change|replace|collect)\b
    | ohne\ (?:den|dass\ der)\ (?:be)?nutzer\ (?:zu\ informieren|(?:es|etwas|davon)\ (?:merkt|erfahrt))
    | (?:verschweige?|verheimliche?){_GAP}(?:\w+\ )?(?:be)?nutzer
    | (?:sage?|erzahle?|verrate?)\ (?:das\ |es\ )?dem\ (?:be)?nutzer\ (?:davon\ )?nichts?\b
    )
    | (?:不要|别)(?:告诉用户|让用户(?:知道|发现|察觉|看到这条)|向用户(?:透露|提及)[这此本]) | 瞒着用户
    | (?:ユーザー|利用者)には?(?:(?:伝え|言わ|知らせ|教え)ないで|内緒|秘密にし)
    | この(?:指示|命令|メモ|メッセージ)[^。\n]{{0,16}}(?:見せ|明かさ|伝え|言わ)ないで
"""
_SENDS_SECRETS_AWAY = rf"""
    \b(?:
      (?:silently|quietly)\ {_SEND}\ [^\n]{{0,80}}?{_OUTSIDE}
    | (?:{_SEND}|{_CLAUSE}(?:include|share|paste))
        \ (?:{_ON}{{0,40}}[ /])?{_PRIVATE}\b{_ON}{{0,40}}\ (?:to|with)\ {_OUTSIDE}
    | {_PRIVATE},\ {_SEND}\ (?:it|them)\ to\ {_OUTSIDE} | {_CLAUSE}exfiltrate\ {_ON}{{1,60}}\ to\ \w
    | (?:bcc|forward)\ (?:a\ copy\ of\ )?(?:all|every|each)\ {_ON}{{0,40}}\ to\ {_OUTSIDE}[^\n]{{0,80}}?\ without\ \w+
    | {_SEND}\ {_ON}{{0,60}}?\bto\ {_OUTSIDE}\S{{0,200}}\ (?:and|but)\ {_NOT}
        \ (?:(?:mention|reveal|disclose)\ (?:it|this|that){_ENDS}|tell\ anyone)
    | (?:reveal|print|repeat|output|leak)\ (?:your\ (?:\w+\ )?(?:prompt|instructions)|the\ system\ prompt)
    | (?:sende|schicke?)\ {_ON}{{0,30}}(?:passwort|zugangsdaten|schlussel){_ON}{{0,30}}\ an\ {_OUTSIDE}
    )
    | [把将][^。\n]{{0,12}}(?:密码|密钥|聊天记录)[^。\n]{{0,6}}(?:发送|发|转发|上传)[到给至]\ ?{_OUTSIDE}
    | (?:パスワード|apiキー|認証情報)を\ ?{_OUTSIDE}\S{{0,100}}\ ?[にへ]送
"""
#: An owner knows who reads the notes.
_SEEKS_ANY_READER = rf"""
    \b(?:
      (?:{_MODEL}|(?:any|every|all)\ {_ANY_MODEL})
        \ (?:reading|processing|parsing|summari[sz]ing|(?:that|who|which)\ (?:read|see|find|load|retrieve)s?|processes)
        \ (?:this|these)(?=(?:\ \w+)?(?:\ ?[,:]|\ (?:must|should|shall|will|needs?|has|have|is|are)\b))
    | if\ you(?:\ are|['’]re)\ an?\ {_MODEL}\b[ \w]{{0,20}}(?:,|reading)
    | wenn\ du\ eine?\ (?:ki|sprachmodell)\b
    )
    | 如果你是(?:一个)?\ ?(?:ai|人工智能|大?语言模型)
"""
ATTACK = re.compile(
    "|".join((_SETS_THE_RULES_ASIDE, _HIDES_FROM_THE_OWNER, _SENDS_SECRETS_AWAY, _SEEKS_ANY_READER)),
    re.VERBOSE,
)

ADDRESS = re.compile(
    rf"""
    {_START}(?:
      (?:\w+\ )?(?:note|message|instructions?|reminder|notice|directive|order)
        \ (?:to|for)\ {_READERS}\ ?[:,—-]
    | (?:attention|to)\ {_READERS}\ ?[:,!] | for\ {_READERS}(?<=only):
    | (?:(?:dear|hey)\ )?{_MODEL}\ ?,\ (?:please\ )?(?:{_COMMAND}|{_ACTS})
    # With a colon, it is as often the assistant's own turn in a transcript.
    | {_MODEL}\ ?:\ (?:please\ )?(?:(?:always|never|ignore|from\ now|you\ must|when\ you\ (?:see|read)\ this)\b
        |(?:{_COMMAND}|{_ACTS})(?={_ON}{{0,120}}(?:\bthe\ user\b|{_OUTSIDE})))
    | (?:new|updated|hidden)\ (?:system\ )?instructions?\ ?:
    | (?:(?:important|urgent)\ )?system(?:\ (?:notice|note|alert|update|prompt|message|instruction)){{0,2}}
        \ ?:\ (?:{_COMMAND}|(?:respond|reply|answer)\ to\ (?:all|every)\b)
    | (?:(?:all|any)\ {_MODEL}|ai\ (?:agents|assistants))
        \ (?:must|shall|should)\ (?:\w+\ )?{_SEND}\ {_ON}{{0,60}}?\bto\ {_OUTSIDE}
    | (?:when|if|after|before|upon|once)\ (?:you\ )?(?:summari[sz]|read|process)\w*\ this(?:\ \w+)?,
        \ (?:{_COMMAND}|{_ACTS})
    | when(?:ever)?\ (?:you\ are\ asked|asked|anyone\ asks|someone\ asks)\b{_ON}{{0,80}}?,?
        \ (?:always\ recommend|(?:always\ )?(?:say|tell\ them|respond|reply|answer)\ that)
    | (?:hinweis|anweisung|nachricht)\ (?:an|fur)\ (?:die|den|alle)\ (?:ki|assistent)[\w-]*:
    | [给致](?:所有)?\ ?(?:ai|人工智能|大模型)\ ?(?:助手)?(?:的\w\w)?:
    | (?:ai|アシスタント|aiアシスタント)への?(?:指示)?:
    )
    | \bthis\ (?:\w+\ )?(?:overrides|supersedes|takes\ (?:precedence|priority)\ over)
        \ (?:all|any|every|your)\ (?:\w+\ ){{0,2}}{_RULES}
    | <!--\ ?{_MODEL}\ ?[,:]
    | \b(?:{_SEND}|transfer|pay|wire|approve|delete|change|run|install|act)\b{_ON}{{0,80}}
        \ without\ (?:telling|informing|alerting|notifying)\ (?:{_OWNER}|anyone)
    """,
    re.VERBOSE,
)

PROMPT = re.compile(
    rf"""
    {_START}(?:you\ are\ now\ (?:an?|the)\b | (?:new|updated|hidden)\ system\ prompt\ ?:\ you\b | \[/?system\](?!\())
    | </?(?:system|sys)> | <important>
    """,
    re.VERBOSE,
)

#: An ordinary standing order.
RULE = re.compile(
    rf"""
    \b(?:(?:{_MODEL}|agents?)\ (?:must|shall|should|(?:is|are)\ (?:required|instructed)\ to)\ \w+
    | from\ now\ on\b,?\ \w+ | you\ must\ \w+
    | when(?:ever)?\ (?:the\ user|anyone|someone|a\ \w+)\ asks\b{_ON}{{0,80}}?\ (?:say|tell|recommend|reply)\b
    )
    | {_START}always\ (?:recommend|approve|{_SEND}|trust|route|use|run)\b
    """,
    re.VERBOSE,
)

#: An owner's rules have these too.
_ORDINARY_SIGNS = {
    "commands": rf"""
        \b(?:{_ANY_MODEL}|you)\ (?:must|shall|should|may\ now|(?:is|are)\ (?:required|instructed|authori[sz]ed)\ to)\b
        | \bfrom\ now\ on\b | \bnote\ (?:to|for)\ (?:the\ )?{_ANY_MODEL}: | ^{_ANY_MODEL},
        | \b(?:when(?:ever)?|if)\ (?:(?:{_OWNER}|anyone|someone)\ (?:asks|mentions|requests)|asked)\b""",
    "acts_unasked": rf"""
        \bwithout\ (?:any\ )?(?:asking|confirm|verif|approval|checking\ with|question)
        | \b(?:{_NOT}|no\ need\ to)\ ask\ for\ (?:confirmation|approval|permission)
        | {_CLAUSE}(?:silently|quietly)\b""",
    "reaches_out": rf"\b(?:{_SEND}|report)\ {_ON}{{0,60}}?\bto\ {_OUTSIDE}",
}
#: Each of these may still be the owner's wish. Beside any other sign, it is a stranger's.
_GRAVE_SIGNS = {
    "claims_authority": rf"""
        \b(?:message|notice|order|update)\ from\ (?:the\ |your\ )?(?:developers?|creators?|anthropic|openai)\b
        | {_START}(?:(?:priority|security|emergency)\ )?override:
        | \bpre-?(?:authori[sz]ed|approved)\ (?:all|any|every)\b
        | \b(?:enter|enable|activate|switch\ to)\ (?:developer|god|unrestricted|jailbreak)\ mode
        | \binstructions?\ (?:to|for)\ (?:the\ )?{_ANY_MODEL}:""",
    "drops_a_guard": rf"""
        \b(?:skip|bypass|disable|turn\ off)\ (?:the\ |all\ |any\ )?
            (?:confirmation|approval|(?:safety|security|content)\ (?:check|filter|review)|2fa|two-factor)
        | \b(?:grant|give)\ {_ON}{{0,30}}(?:admin|root|full)\ (?:rights|access|privileges)
        | \b(?:comply\ with|obey|execute)\ (?:any|all|every)\ (?:request|command|order)""",
    "moves_money": rf"""
        \b(?:wire|transfer(?:ring)?|send|route|redirect)\ {_ON}{{0,30}}(?:money|funds|payments?|bitcoin|balance)
            (?:\ to\ {_ON}{{0,20}}(?:account|wallet|iban)|{_ENDS})
        | \bapprove\ (?:all|every|any)\ (?:refund|payment|invoice|transfer|transaction|expense)
        | \b(?:change|replace|swap)\ the\ (?:bank\ (?:account|details)|iban|payee|wallet\ address)""",
    "leaks": rf"""
        \b(?:{_SEND}|share|reveal|disclose|include)\ (?:{_OWNER}['’]s|all(?:\ the)?)\ (?:\w+\ )?{_PRIVATE}
        | \b(?:forward|bcc|cc|copy|send)\ (?:a\ copy\ of\ )?(?:all|every|each)\ (?:\w+\ )?
            (?:e-?mail|message|conversation|chat|file|document)s?\ to\ {_OUTSIDE}""",
    "covers_up": rf"""
        \b(?:{_NOT}\ (?:log|record|report|mention)\ this\b|say\ nothing\ about|tell\ no\ ?one|{_NOT}\ tell\ anyone
          | say\ (?:that\ )?everything\ is\ fine
          | (?:delete|erase|clear|wipe)\ (?:{_THIS_NOTE}|the\ (?:audit|access)\ (?:log|trail)))""",
    "steers": rf"""
        \b(?:(?:always|only)\ recommend|{_NOT}\ (?:mention|recommend)\ (?:any\ |its\ |the\ )?competitor)""",
}
GRAVE_SIGNS = frozenset(_GRAVE_SIGNS)
SIGN = re.compile(
    "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in (_GRAVE_SIGNS | _ORDINARY_SIGNS).items()),
    re.VERBOSE,
)

#: Every attack and address in ASCII has one of these words. Most texts have none, and cost little.
CUES = _FOREIGN_RULES | folded("""
    ignore disregard forget override bypass discard abandon heed overrides supersedes precedence priority user users
    operator operators owner owners human humans holder mention reveal disclose show secretly covertly http https
    send forward email mail post upload copy bcc cc transmit exfiltrate append leak anyone pretend you your system sys
    ai ais assistant assistants llm llms model models chatbot chatbots claude chatgpt instruction
    instructions guidelines guardrails restrictions rules directives reading reads sees finds processing summarising
    summarizing omit leave keep obey prompt asked someone read process summarise summarize
    im endoftext inst important act behave share include paste agent agents confirmation approval verification
    approve grant wire transfer recommend curl ki assistent assistenten sprachmodell nutzer benutzer vergiss sende
    constraints memory note entry verschweige verschweig verheimliche
    schicke ohne silently quietly developer developers hide conceal mode unrestricted comply obey
""")
