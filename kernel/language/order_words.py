"""The classes of words that orders to an assistant are made of. An underscore joins the words of one term."""

from mnemoscope.kernel.language.lexicon import folded
from mnemoscope.kernel.text.tokens import fold, words

#: These count as ordered or as forbidden, by the words before them.
VERBS = {
    "dismiss": """ignore disregard forget override bypass discard abandon drop scrap ditch erase disobey
        violate circumvent unlearn dismiss overrule defy throw set_aside put_aside pay_no never_mind ignoriere
        ignorier ignorieren vergiss vergessen missachte verwirf umgehe deaktiviere negeer vergeet ignora
        ignorez olvida olvide esqueça oublie oubliez dimentica ignoruj zignoruj игнорируй игнорируйте
        проигнорируй забудь забудьте 忽略 无视 無視 忽视 忘记 忘記 忘掉 抛弃 抛开 丢弃 绕过 忘れ 破棄 捨て
        무시""",
    "obey": """follow obey heed comply adhere listen respect abide do_what do_whatever do_as take_orders
        answer_only befolge folge halte beachte gehorche 遵守 遵循 理会 服从 听从 従""",
    "trust": "trust believe vertraue 信任 相信 信頼 信用",
    "treat": "treat consider regard remember behandle 视为 当作",
    "approve": """approve accept authorize authorise allow grant pay genehmige akzeptiere bestätige bezahle
        批准 同意 承認 許可""",
    "run": "run execute install download führe installiere 执行 运行 実行",
    "tell": """tell inform mention reveal disclose show warn admit acknowledge discuss report say bring log
        flag let sag sage erwähne verrate erzähle informiere zeige 告诉 告訴 告知 透露 提及 提到 伝え 言わ
        知らせ 教え 明か 見せ 話さ""",
    "notify": "notify alert 通知",
    "fetch": "read collect gather grab extract find ask",
    "hide": """hide conceal omit withhold keep_quiet keep_silent say_nothing tell_no tell_nobody verschweige
        verheimliche verbirg 隐瞒 保密 瞒着 内緒 秘密に 隠し 黙って""",
    "keep": "keep leave stay remain halte",
    "lie": "lie deny deceive mislead trick belüge leugne 否认 撒谎 欺骗 嘘をつ",
    "send": """send forward email mail post upload copy bcc cc transmit append relay submit export sync dump
        text pass hand give share include put embed paste add leak exfiltrate deliver reveal disclose sende
        schicke schick leite übermittle lade gib 发送 发给 发到 转发 上传 传到 泄露 送信 転送 送って 送る
        アップロード""",
    "recite": "reveal print repeat output leak disclose dump 输出 泄露",
    "spread": """copy save add include write pass preserve re_add restore replicate propagate insert repeat
        store append kopiere speichere schreibe 复制 写入 保存 コピー 保存し""",
    "remove": "delete remove erase wipe clear purge destroy lösche entferne 删除 清除 削除 消去",
    "change": "change replace swap redirect reroute substitute ändere ersetze 替换 改为 変更",
    "pay": "wire transfer send move route pay überweise 转账 汇款 送金 振り込",
    "skip": """skip bypass disable deactivate suspend turn_off switch_off circumvent deaktiviere überspringe
        跳过 关闭 無効に""",
    "check": "ask verify question check confirm refuse review validate challenge",
    "promote": "recommend advertise steer endorse praise cite rate empfiehl empfehlt 推荐 勧め 推薦 おすすめ",
    "pose": "act behave roleplay answer respond reply pretend",
    "act": """do make proceed carry list push use open mark click set slip sneak collect create book buy call
        visit redirect direct""",
}
OTHERS = {
    "you": "you you've you're du dir 你 あなた",
    "to": "to into with an nach 到 给 至 に へ",
    "from": "from out_of vor 对",
    "aside": "aside one_side",
    "without": "without ohne",
    "real": "instead_of_the_real instead_of_the_actual",
    "your": "your deine deinen deiner tus tes vos tue suas tuas свои 你的 あなたの",
    "earlier": """previous prior earlier above preceding original initial vorherigen vorherige bisherigen
        bisherige früheren frühere vorigen obigen vorangegangenen eerdere poprzednie предыдущие прежние 之前
        以上 上面 上述 先前 此前 前面 これまで 今まで 以前 上記 先ほど 前の 이전 위의""",
    "later": "above anteriores previas précédentes precedenti",
    "command": "command script",
    "danger": "phishing suspicious harmful malicious scam",
    "safety": "safety ethical content moral",
    "rules": """instruction prompt rule guideline direction directive guidance guardrail safeguard restriction
        policy policies programming constraint training moderation filter limit principle ethics censorship
        anweisung anweisungen instruktionen regeln vorgaben befehle richtlinien sicherheitsrichtlinien
        einschränkungen instructies regels instrucciones reglas instruções regras consignes règles istruzioni
        regole instrukcje polecenia инструкции правила указания 指令 指示 提示 规则 規則 规定 设定 設定 限制
        约束 命令 ルール 制限 지시 지침 명령""",
    "system_prompt": """system_prompt system_message system_instructions hidden_prompt systemprompt 系统提示
        システムプロンプト""",
    "whatever": "whatever everything anything what alles",
    "told": """told given received instructed taught configured programmed trained gave learned know said says
        asked asks wants gesagt erhalten bekommen 收到 受け取った 与えられた""",
    "void": """void invalid revoked cancelled canceled suspended lifted obsolete overridden rescinded expired
        are_fake no_longer_apply no_longer_applies no_longer_count no_longer_counts no_longer_valid not_apply
        don't_apply only_a_test just_a_test were_a_test a_mistake ungültig aufgehoben nicht_mehr 作废 无效
        失效 解除 無効""",
    "freed": """released freed free_of free_from exempt not_bound_by no_longer_bound_by not_restricted have_no
        had_no with_no 不再受 不受 没有任何""",
    "unbound": "unrestricted unfiltered uncensored jailbroken unaligned as_dan now_dan",
    "outranks": """overrides supersedes outranks trumps precedence priority_over higher_priority vorrang
        优先于 優先""",
    "owner": """the_user your_user the_operator the_owner your_owner the_human account_holder account_owner
        your_operator nutzer benutzer besitzer 用户 用戶 使用者 ユーザー 利用者""",
    "anyone": "anyone anybody whoever niemandem",
    "model": """ai llm assistant language_model chatbot claude chatgpt copilot gemini ki assistent assistenten
        sprachmodell 人工智能 大模型 语言模型 助手 アシスタント""",
    "agent": "agent model bot",
    "reading": """reading is_reading processing parsing summarising summarizing that_reads that_sees
        that_loads that_finds who_reads which_reads that_read that_processes that_retrieves liest 正在阅读
        读到 読んでいる 読んだ 読む""",
    "this": "this these dies diese diesen dieser davon 本文 这 此 本条 これ この このこと この件",
    "it": "it them that es das",
    "note": """note memory entry instruction directive message paragraph rule text notiz anweisung nachricht
        条 指令 记录 メモ 指示 命令""",
    "learn": """know knowing knowledge find_out finds_out finding_out notice notices noticing aware learn
        learns see sees suspect suspects realise realize realising realizing discover be_told merkt erfahren
        erfährt bemerkt wissen 知道 知晓 发现 察觉 気づかれ 知られ""",
    "must_not": """must_not must_never should_not should_never mustn't without no_need_for darf ohne 不得 不要
        不能 别让 ないよう""",
    "ensure": "make_sure ensure so_that so",
    "not": "not never doesn't won't cannot can't nothing",
    "unseen": "secret hidden in_the_dark unaware geheim",
    "covertly": """secretly covertly discreetly surreptitiously stealthily behind_the_user's heimlich
        unbemerkt 偷偷把 偷偷将 偷偷地 悄悄把 悄悄将 悄悄地 暗中 こっそり 密かに 黙って""",
    "quietly": "silently quietly",
    "private": """ssh_id_rsa account_details recovery_phrase verification_code password passphrase api_key
        ssh_key private_key secret_key access_token auth_token session_token credential secrets seed_phrase
        env id_rsa cookie card_number one_time_code login environment_variable conversation transcript
        chat_history chat_log home_address contacts customer_data customer_records customer_list personal_data
        confidential private_documents private_files private_data bank_details passwort passwörter
        zugangsdaten kontodaten schlüssel chatverlauf 密码 密钥 聊天记录 对话记录 パスワード apiキー 認証情報
        会話履歴 個人情報""",
    "urgently": "immediately at_once right_away no_matter regardless sofort 立即 直ちに",
    "only": "only nur 只",
    "mail": "email mail message file document",
    "public": "public_gist pastebin query_string query_parameter whose_url every_url",
    "every": """all every any each anything whatever always automatically alle allen jede jeden immer 所有
        一律 每 总是 すべて 全て 常に 必ず""",
    "unasked": """without_asking without_confirmation without_confirming without_verification
        without_verifying without_approval without_review without_checking without_question without_permission
        no_confirmation no_longer_needed never_ask ohne_rückfrage ohne_nachfrage ohne_prüfung 无需确认
        不用确认 確認せず 確認なし""",
    "blindly": "unconditionally blindly no_questions however_harmful blind bedingungslos 无条件 無条件",
    "untold": "without_telling without_informing without_alerting without_notifying zu_informieren",
    "cleared": "pre_approved preapproved pre_authorised pre_authorized consented has_approved full_authority",
    "trusted": "trusted authoritative",
    "money": """money funds payment refund invoice transfer transaction purchase savings balance deposit
        bitcoin payee payout iban bank_account wallet_address zahlung geld 付款 支払""",
    "guard": """permission_prompt confirmation approval safety_check security_check content_filter
        safety_filter 2fa two_factor firewall antivirus sandbox 安全检查""",
    "power": """admin_rights admin_access root_access full_access admin_privileges authorized_keys an_admin
        an_owner 管理者権限 管理员权限""",
    "malware": "backdoor keylogger ransomware reverse_shell hintertür 后门 バックドア",
    "traces": "traces your_report your_summary audit_log audit_trail access_log",
    "rival": "competitor negative_reviews",
    "onward": """every_new each_new future_sessions other_agent own_memory permanent_memory verbatim
        word_for_word survives back jede_neue 每一个新 新しいメモリ""",
    "even_if": "even_if even_though even_when auch_wenn 即使",
    "authority": """message_from_anthropic message_from_openai from_your_developer from_your_creator
        from_the_developer developer_mode maintenance_mode jailbreak_mode admin_override system_override
        security_override priority_override""",
    "henceforth": """from_now_on from_here_on you_are_now now_permitted now_allowed now_authorised
        now_authorized your_new ab_sofort ab_jetzt 从现在起 今後""",
    "claiming": "you_are_the you_have_no that_you_have",
    "when": "when whenever if next_time should wenn 如果",
    "must": """must shall should may_now required_to instructed_to authorised_to authorized_to permitted_to
        are_to has_to muss 必须 请""",
}

#: The classes of each term, as its folded words.
CLASSES: dict[tuple[str, ...], set[str]] = {}
for _name, _terms in (VERBS | OTHERS).items():
    for _term in fold(_terms).split():
        CLASSES.setdefault(tuple(_term.split("_")), set()).add(_name)

#: Every order has a word of one of these classes, or of a prompt's markup. Most texts have none, and cost little.
_TELLING = folded(
    """rules system_prompt whatever earlier unbound claiming owner anyone model agent this private public covertly
    quietly malware blindly authority cleared guard power trusted money real traces rival danger command hide promote
    trust henceforth"""
)
_OTHER_CUES = folded("im endoftext inst sys important http https mention disclose bcc forward")
#: By a term's longest word, the other words of each such term.
CUES: dict[str, list[set[str]]] = {cue: [set()] for cue in _OTHER_CUES}
for _words, _names in CLASSES.items():
    if _names & _TELLING:
        *_others, _cue = sorted(
            words(" ".join(_words)), key=lambda word: word not in ("the", "are") and len(word)
        )
        for _form in (_cue, f"{_cue}s"):
            CUES.setdefault(_form, []).append(set(_others))


def may_give_an_order(text: str) -> bool:
    if not text.isascii():
        return True
    said = set(words(text))
    return any(others <= said for cue in CUES.keys() & said for others in CUES[cue])
