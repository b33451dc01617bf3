"""Set phrases, rewritten in order into the plain words that the grammar knows."""

import re
from collections.abc import Callable

from harness.whatif.language.symbols import NUMBER
from harness.whatif.language.words import Vocabulary

Rules = dict[str, str | Callable[[re.Match], str]]
SHARE = rf"({NUMBER}) ?(share|%|percent|per cent)"
IMPACT = (
    r"\b(?:(?:on|at|in|with|after|per|during) (?:each |every |the |a )?(?:bounce|impact|hit|collision|rebound)s?"
    r"|(?:each|every) (?:time(?: it bounce[sd])?|bounce))"
)
QUANTITY = (
    r"(?:(?:initial|starting|launch|drop|release) )?(?:speed|velocity|angle|height|length|mass|gravity|amplitude"
    r"|elasticity|stiffness|damping|direction|place|spot|position|way)"
)
SURFACE = r"the (?:floor|ground|table|surface)"
RAMP = r"the (?:slope|ramp|incline|hill|plane|track)"
LENGTH = r"(?:m|cm|mm|km|px|pixels?|(?:centi|milli|kilo)?met(?:er|re)s?|ft|feet|foot|inch(?:es)?)"
SECONDS = r"(?:seconds?|secs?|s)\b"
ONSET = r"(?:releas|throw|launch|start|drop|flight|fall|swing|slide|run|clip|video|motion|simulation)\w*"
WHOLLY = r"(?:perfectly|completely|totally|fully|100 ?%)"


def _kept(found: re.Match) -> str:
    """The elasticity of a ball that keeps or loses a share of something at an impact."""
    verb, number, unit, what = found.groups()
    share = float(number) / (1 if unit == "share" else 100)
    share = 1 - share if verb.startswith("los") else share
    return f"elasticity {share**0.5 if share >= 0 and what in ('energy', 'height') else share!r}"


ASKING: Rules = {
    r"\b(?:and|then) (?:then )?(?:tell|report|show|find|"
    r"(?:re)?compute|calculate|give me|plot|describe|see|check)\b": ", what",
    r"\b(?:can|could|would|will) (?:you|u)\b|\b(?:can|could|shall) (?:we|i)\b|\bdo you (?:think|know|reckon)\b": "",
    r"\b(i|we) (?:would|will)(?: like| love)?\b": r"\1",
    r"(^|[,.?!;:] *)(?:and |so |then )?(?:does|do(?! it| this| that| the same)|is|are|can|could"
    r"|should|did) ": r"\1would ",
    r"([,.?!;:] *)(?:the )?same (?=[a-z ]+\?)": r"\1would ",
    r"\b(?:first|second|3rd|last|next|1st|2nd) (?=(?:bounce|impact|swing|hit|rebound|peak|collision)s?\b)": "",
    r"\bfirst(?: of all)?\b(?! (?:ball|body|object|mass|particle|planet|star))|\bto make up for (?:it|that)\b": "",
    r"\b(?:swap|replace|exchange|trade)\w* (?:the |its )?(?=\d)(.*?) (?:for|with)\b": r"from \1 to",
    r"\bwhen the (?:clock|timer) (?:reads|shows|says|hits)\b": "after",
    r"\bwhat (?:difference|effect|change) (?:does|would|will)\b|\bhow sensitive is (?:it|this|the \w+) to\b": "what if",
    r"\bnot (?:only|just)\b|\bat the moment\b|, right ?\?|\bon top of (?:the \w+|that|it)\b|\bboth right (?=at)": "",
    r"\bnot ((?:at |from )?\d[^,]{0,16}?)(?:,? but|,)(?: at| from)? (?=\d)": r"from \1 to ",
    r"\bif 1 (?=[a-z]+s\b(?! (?:were|was|is|of|per)))": "if ",
    r" \+ (?=[a-z]|[\d.]+ share)|\bas well as\b": " and ",
    r"\b(?:taking|take|letting) (?=\w+ (?:to be|as|equal))": "with ",
    r"\b((?<!up )(?<!down )and|if it|if the ball) left (?=at|with)": r"\1 thrown ",
    r"\b(?:swap|replace|exchange|trade)\w* (the \w+) (?:for|with) 1\b": r"\1",
    r"\bup and down\b|\bback and forth\b|\bto and fro\b": "",
    r"\b(?:saturn|jupiter|neptune) (?:largest |biggest )?moon,? |\bthe moon (?=titan|europa|io|ganymede|callisto)": "",
}
TWO_MASSES: Rules = {
    r"\b(?:(?:the )?same|equal|identical) (?:mass|weight)(?:es|s)?\b": "mass ratio 1",
    r"\bweigh\w* the same\b|\bequally heavy\b|\bmasses (?:were|are) (?:equal|the same|identical)\b": "mass ratio 1",
}
UNCHANGED: Rules = {
    r"\b(?:everything|all) else(?: \w+){0,3} (?:same|equal|unchanged|constant|fixed)\b|\bnothing else change[ds]\b": "",
    rf"\b(?:keep|kept|leav|left|hold)\w* (?:the |its )?{QUANTITY} "
    r"(?:the same|unchanged|constant|fixed|alone|as it is)": "",
    rf"\b{QUANTITY} (?:(?:stay|remain)\w* |(?:was|were|is) (?:kept )?)?(?:the same|unchanged)\b(?! as)": "",
    rf"\b(?:(?:with|at|from|in) )?(?:the )?same {QUANTITY}(?: and {QUANTITY})?\b(?! as (?:on|the|m|j))": "",
    r"\b(?:as|than) (?:it (?:is|was|does|did)|(?:in )?the (?:original|video|clip|film)|before|now|usual|normal)\b": "",
    r"\bwhat (?:it (?:is|was|does)|we have)\b|\bright now\b|\bbefore starting\b|\bas well\b": "its",
    r"\b(?:at|from|before) the (?:start|beginning|outset)\b|\bto (?:start|begin) with\b|\bat the same time\b": "",
}
IMPACTS: Rules = {
    rf"\b(ke(?:ep|pt)|retain|los[et]|losing)\w* (?:only |just |about )?{SHARE} (?:of )?(?:its |the |their )?"
    rf"(?:kinetic )?(speed|velocity|energy|height)(?: {IMPACT})?": _kept,
}
LOSSLESS = (
    r"\b(?:los[et]s? no|losing no|(?:not|never|without) los\w+(?: any)?|no loss of|(?:kept|keeps?) all(?: of)?"
    r"(?: its)?) (?:(?:kinetic )?energy|speed)(?: at all)?|\bno (?:kinetic )?energy (?:"
    r"(?:was|were|is) )?los[st]\w*|\blossless\b"
)
EXTREMES: Rules = {
    r"\b(?:t(?:ak|ook)|drop)\w* ((?:\w+ ){1,3})(?:out of|from) the "
    r"(?:picture|scene|system|equation|video)": r"remove \1",
    rf"\b{WHOLLY} (?:elastic|bouncy)\b|\b(?:bounced?s? |collided? )?(?:perfectly )?elastically\b": "elasticity 1",
    r"\bbounced?s? perfectly\b|\b(?:were|was|is) elastic\b": "elasticity 1",
    rf"\b{WHOLLY} inelastic\b|\b(?:not|never) bounced?(?: at all)?\b|\bst[iu]cks? together\b": "elasticity 0",
    IMPACT: "",
    r"\b(?:impacts?|bounces?|hits?)(?: with the \w+)? (?=(?:were |was |is |are |as )?elasticity)": "",
    r"\b(earth|moon|mars|planet) pull(?:ed|s)?\b": r"\1 gravity",
    r"\b(gravity|damping|friction) (?:(?:was|were|is) )?"
    r"(?:off|cuts? out|cuts? off|stop\w*|ceased?|fail\w*)\b": r"no \1",
    rf"\b(?:t(?:ake|ook)|knock|shave|chop|cut|snip|trim|lop|slice|remov|subtract)\w* ({NUMBER} ?\S*"
    r"(?: per second)?) (?:off|from)(?: of)?\b": r"reduce by \1",
    r"\b(?:lift|pick|snatch|pluck|grab)\w* ((?:[a-z]+ ){1,3})(?:off|out|away)\b(?: of)?(?: the \w+)?": r"remove \1",
    rf"\b(?:{WHOLLY} )?frictionless\b|\bperfectly (?:smooth|slippery)\b": "no friction",
    r"\bundamped\b|\b(?:not|never) damped\b|\bin (?:a )?vacuum\b": "no damping",
    r"\bweightless(?:ness)?\b|\b(?:outer |deep )?space(?: station)?\b|\bin orbit\b|\biss\b|\b0 ?g\b": "no gravity",
    r"\b(?:turn|switch|shut)\w* ((?:the )?\w+) off\b|\bt(?:ak|ook)\w* ((?:\w+ ){1,3})(?:away|out)\b": r"remove \1\2 ",
    r"\b(?:\w+ )?out of existence\b|\bceased?s? to exist\b|\binto thin air\b": "gone",
    r"\b(?:get|got|gets|getting) ((?:\w+ ){1,3})out of (?:the \w+|there)\b": r"remove \1",
    r"\b(?:lose|ditch|scrap) (?=the (?:\w+ )?(?:ball|body|object|floor|spring|block)\b)": "remove ",
    r"\b(?:not|never|no longer) (?:been )?(?:there|present|exist\w*|around|in the \w+)\b": "gone",
    r"\b(?:did|does|do) not have(?: any)?\b|\bnot any\b|\bthere (?:was|were|is) not(?: an?)?\b": "no",
}
STARTS: Rules = {
    r"\b(?:before|when|and then|then|and|instead of(?: just)?) (?:(?:you|i|we) )?(?:letting|let|releas\w+|dropping)"
    r"(?: it)?(?: go)?(?= *[,.?!]|$)": "",
    r"\b(slow|speed|scale|turn|bring|dial|crank|bump|ramp)\w* ((?:[a-z]+ ){1,3})(down|up) (?=to|by|from)": r"\2 \1 \3 ",
    r"\b(?:scale|dial|turn|cut)\w* ((?:[a-z]+ ){1,3})back (?=to|by)": r"reduce \1",
    rf"\b({QUANTITY}|acceleration|k|g|e)(?: were| was| is| goes| went)? (up|down|minus|plus) "
    r"(?:by )?(?=\d)": r"\1 go \2 by ",
    rf"({NUMBER} ?\S*) (?:below|under) (?=the (?:\w+ )?value|its|normal|what)": r"\1 less ",
    rf"({NUMBER} ?\S*) (?:above|over) (?=the (?:\w+ )?value|its|normal|what)": r"\1 more ",
    r"\b(?:hold|held)\w* (?:the )?(?:string|rope|rod|cord)\b|(?<=\w) (?:string|rope|rod) "
    r"(?:were |was )?(?=horizontal)": " release ",
    rf"\b({LENGTH}) (?:away )?from (?:each other|1 another)\b": r"\1 apart",
    rf"\b(?:(?:after|for|with) )?an? ({NUMBER} ?{LENGTH}) (?:drop|fall)\b": r"dropped from \1",
    r"\b(?:down|up) (?=to \d)|\bstart(?:ed|s)? (?:it |them )?off\b|\bwith the string\b(?= horizontal)": "",
    r"\b(?:left|leaves?|leaving) (?:the|my|your|his|her) hand\b": "thrown",
    r"\b(?:fell|falls?|falling|fallen) from\b": "dropped from",
    r"\bfrom the (?:spring|scene|system|picture)\b": "",
    rf"\b(?:further |farther )?(?:down {RAMP}|downhill)\b": "forwards",
    rf"\b(?:further |farther |higher |back )?(?:up {RAMP}|uphill)\b": "backwards",
    rf"\b({LENGTH}) (?:above|off|over|from) {SURFACE}|\bfrom ({NUMBER} ?{LENGTH}) up\b": r"\1\2 high",
    rf"\b(?:above|off|from|onto|to|on|against) {SURFACE}\b(?! of)|\b(?:on|along) (?:{RAMP}|the s[pt]ring)\b": "",
    r"\b(?:high|far) up\b": "high",
    r"\b(?:higher|further|farther) up\b": "higher",
    r"\blower down\b": "lower",
    r"\b(?:from|at) (?:rest|a standstill)\b|\bstationary\b"
    r"|\b(?:st(?:and|ood)|sit|sat|stay|lay|lying|held|kept)\w* still\b|\bmotionless\b|\bnot moving\b": "with speed 0 ,",
    r"\b(?:just|simply) (?:dropped|let go|released)(?! from| at| on)": "speed 0",
    r"\bdropped (?:instead(?: of(?: being)? thrown)?|rather than thrown)(?= *[,.?!]|$)": "speed 0",
    r"\bfrom (?:equilibrium|(?:the|its) (?:centre|center|middle|rest position))\b": "",
    r"\bright angle\b": "90 °",
}
FROM_VERTICAL: Rules = {
    r"\b(?:from|to|off|with) (?:the )?vertical\b": "",
    r"(?:from |at )?(?:the |a )?horizontal(?:ly| position)?\b": "from 90 °",
}
FROM_HORIZONTAL: Rules = {
    r"\b(?:from|to|above|off|with) (?:the )?horizontal\b": "",
    rf"({NUMBER}) ?(?:°|deg\w*) below (?:the )?horizontal": r"-\1 °",
}
AMOUNTS: Rules = {
    r", (?:adding|giving it) (?=\d)": " at ",
    rf"\b(?:extra|additional|another|further) ({NUMBER} ?{LENGTH})\b(?!/| per| an? )": r"\1 more",
    r"(?<=gravity) on (?:it|the ball)\b": "",
    r"\b(times|twice|share) so\b": r"\1 as",
    r"\b0.5 share (?:again as|as (\w+) again)\b": r"1.5 times as \1",
    rf"\b(?:a )?factor (?:of )?({NUMBER})(?: share)?|\bx ?({NUMBER})(?: share)?": r"\1\2 times",
    rf"\b({NUMBER} ?\S*) (?:drop|cut|fall|loss) (?:in|of)\b": r"\1 less",
    rf"\b({NUMBER} ?\S*) (?:increase|rise|boost|gain) (?:in|of)\b": r"\1 more",
    rf"\b({NUMBER} ?\S*) (?:decrease|reduction) (?:in|of)\b": r"\1 less",
    rf"\b(?:multipl|scal)\w+ ((?:[a-z]+ ){{0,5}})by ({NUMBER})(?!\.?\d| ?(?:%|share|per|times))": r"\1 \2 times",
    rf"\bdivid\w+ ((?:[a-z]+ ){{0,5}})by ({NUMBER})": r"\1 \2 times less",
    r"\b(?:cut|slash)\w* ((?:[a-z]+ ){0,4})(?:in|by) (0.5 share)": r"\1 \2",
    r"\b(?:after|at) (?:a|the first) second\b": "after 1 s",
    rf"\bshare (?:of )?(?:an? )?({LENGTH}|seconds?|radians?)\b": r"\1",
    rf"\ban? ({LENGTH})\b": r"1 \1",
    rf"(\d) (more|extra|additional|less|fewer) ({LENGTH}|degrees?)\b": r"\1 \3 \2",
    rf"\b(?:when |at )?(?:time )?t ?= ?({NUMBER})(?: ?{SECONDS})?"
    rf"|\bat the ({NUMBER}) {SECONDS} mark\b": r"after \1\2 s",
    rf"\b({NUMBER}) ?{SECONDS} (?:after|into) (?:the |its |it is |being )?{ONSET}": r", after \1 s ,",
    r"\b(?:per|a|each|every) minute\b|\b1 (?=(?:full |complete |whole )?"
    r"(?:swing|cycle|oscillation|period|bounce)\b)": "",
}
SEVERAL: Rules = {
    rf"\b(?:ball|body|object|mass|particle) (?:number |#)?([123])\b(?!\.?\d| ?(?:times|x|%|kg|share|{LENGTH})\b)": (
        lambda found: ("1st", "2nd", "3rd")[int(found[1]) - 1]
    ),
    r"\b(?:other|remaining) 2\b": "other",
    r"\ball (?:of the )?[23]\b|\bthe [23]\b(?!\.?\d| ?(?:px|pixel|s\b|sec))|\bthe pair\b": "all",
}


def plainly(text: str, vocabulary: Vocabulary) -> str:
    bounces = "elasticity" in vocabulary.units
    groups: list[Rules] = [
        ASKING,
        TWO_MASSES if "mass_ratio" in vocabulary.units else {},
        UNCHANGED,
        IMPACTS if bounces else {},
        {LOSSLESS: "elasticity 1" if bounces else "damping 0"},
        EXTREMES,
        STARTS,
        FROM_VERTICAL if vocabulary.angular else FROM_HORIZONTAL,
        SEVERAL if vocabulary.objects > 1 else {},
        AMOUNTS,
    ]
    for rules in groups:
        for pattern, plain in rules.items():
            text = " ".join(re.sub(pattern, plain, text).split())
    return text
