"""Kinds of English words for events, as lemmas."""

# These say next to nothing.
LIGHT = frozenset(
    "be have do make take get go come give put use see know think want need seem look become "
    "include follow happen occur begin start continue end remain keep try plan expect believe "
    "say tell add move thing time way work service issue action process incident event "
    "set lead cause link relate involve feature locate base bring show step act schedule face "
    "fail consider describe represent provide allow help mean result".split()
)
# Each befalls one person, who is often the subject of the clause: "Lee is out with an injury".
PERSONAL = frozenset(
    "injury illness wound fracture strain concussion surgery operation scan recovery "
    "debut comeback retirement resignation birthday".split()
)
# Each recurs between the same sides, so only the opponent, the score or the day tells which it is.
CONTESTS = frozenset(
    "win victory triumph beat defeat lose loss draw game match tie clash fixture race title "
    "final semi goal score play".split()
)
# So do prices and charts move every day.
RECURRING = CONTESTS | frozenset(
    "rise fall jump slide slip climb drop gain surge soar hover dip grow growth increase decline "
    "trade record top takings".split()
)
BEFORE_OPPONENTS = frozenset("against over versus v vs".split())
