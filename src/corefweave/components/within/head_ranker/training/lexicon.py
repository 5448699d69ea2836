"""English words from which training labels and variants are made."""


def _phrases(text: str) -> list[tuple[str, ...]]:
    return [tuple(phrase.split()) for phrase in text.split(", ")]


PARTIES = _phrases(
    "Democrats, Republicans, Tories, Conservatives, Liberals, Liberal Democrats, Lib Dems, Greens, "
    "Socialists, Social Democrats, Christian Democrats, Free Democrats, New Democrats, Communists, "
    "Nationalists, Unionists, Whigs, Libertarians, Progressives, Radicals, Moderates"
)
PARTY_ADJECTIVES = _phrases(
    "Democrat, Democratic, Republican, Tory, Conservative, Labour, Liberal, Liberal Democrat, "
    "Lib Dem, Socialist, Social Democratic, Christian Democratic, Communist, Unionist, Whig"
)
CLASSES = _phrases(
    "MPs, MEPs, MSPs, CEOs, GPs, Senators, Ministers, Councillors, Americans, Britons, Germans, "
    "Canadians, Russians, Indians, Kenyans, Iraqis, Europeans, Scots, Kurds, Muslims, Christians, "
    "Hindus, Sikhs, Latinos, Londoners, Texans, New Yorkers"
)
# Re-DocRED has one type for works, products and events. A name with one of these is an event's.
EVENT_NOUNS = frozenset(
    "War Wars Battle Siege Revolution Rebellion Revolt Uprising Massacre Crisis Operation Crusade "
    "Olympics Games Cup Championship Championships Tournament Open Prix Contest Festival Tour "
    "Conference Summit Hurricane Typhoon Cyclone Holocaust Depression election elections".split()
)
# Nouns that can stand before a name, and later in its place.
OFFICES = _phrases(
    "prime minister, attorney general, foreign minister, finance minister, home secretary, "
    "defence secretary, health secretary, chancellor, president, vice president, governor, "
    "mayor, senator, speaker, chief executive, chief justice, police chief, opposition leader, "
    "ambassador, prosecutor, commissioner, archbishop, sheriff, treasurer, coach, director, "
    "premier, deputy mayor, lieutenant governor, special counsel, inspector general, judge, "
    "press secretary, majority leader, security adviser, district attorney, bishop, captain"
)
NOT_IN_OFFICE = frozenset("former ex then late future deputy vice assistant shadow".split())
TRADES = _phrases(
    "carmaker, chipmaker, drugmaker, shipbuilder, steelmaker, airline, bank, lender, insurer, "
    "retailer, supermarket, brewer, publisher, broadcaster, newspaper, charity, union, club, "
    "watchdog, regulator, think tank, software firm, mining group, oil company, contractor, "
    "manufacturer, studio, consultancy, pollster, operator, supplier, utility, miner, startup"
)
# With a place after it, each is an organization's name: "Cricket Ireland".
FIELDS = "Air Athletics Cricket Cycling Health Radio Rail Rugby Sport Tourism Water Hockey".split()
PARTICLES = _phrases("al -, el -, de, van, von, van der, de la, bin, da, O ', Abu, dos")
ONSETS = "b ch d g h j k l m n p r s sh t v w x y z".split()
RHYMES = "a e i o u ae eo an en in on un ang eng ing ong ung am im ao ei".split()
