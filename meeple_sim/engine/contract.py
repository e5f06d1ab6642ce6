"""What a game gives the framework. docs/games.md walks through it."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

from meeple_sim.compiled import Record
from meeple_sim.engine.arrays import Actions
from meeple_sim.engine.canvas import Canvas
from meeple_sim.engine.gifts import Gifts
from meeple_sim.engine.guide import Guide
from meeple_sim.errors import MeepleError
from meeple_sim.rules.editions import Rulebook
from meeple_sim.rules.schema import Section

MAX_PLAYERS = 8
NO_VALUE = -(2**31)  # of a statistic; the least `Int32`

C = TypeVar("C", bound=Section)
R = TypeVar("R", bound=Record)
S = TypeVar("S", bound=Record)

# The columns of `Run.events` that are numbers: a level is its index, and none is NO_VALUE.
Events = Mapping[str, NDArray[Any]]
Names = Sequence[str] | Mapping[int, str]  # by the number that kernels know each by


class Axis(int):
    """A length in a `Feature`'s shape that also has a name, and a label for each place along it."""

    name: str
    labels: tuple[str, ...]

    def __new__(cls, name: str, labels: Iterable[object]) -> "Axis":
        texts = tuple(map(str, labels))
        axis = super().__new__(cls, len(texts))
        axis.name = name
        axis.labels = texts
        return axis

    @classmethod
    def clockwise(cls, name: str, count: int) -> "Axis":
        """For seats or the like, counted from the observer's own: ``own``, ``+1``, ``+2``."""
        return cls(name, [f"+{step}" if step else "own" for step in range(count)])

    def __getnewargs__(self) -> Any:
        return self.name, self.labels


@dataclass(frozen=True)
class Feature:
    """A named slice of the observation: one ``Int16`` field of the observation record.

    The record is sized for the largest rules; `shape` is the corner of the field that these rules
    use. Values are divided by `scale` and clipped to [0, 1]. Give a length as an `Axis` for
    `Game.unflatten` to label it.
    """

    name: str
    shape: tuple[int, ...] = ()
    scale: int = 1


@dataclass(frozen=True)
class Statistic:
    """Result columns for analysts: one ``Int32`` field of the statistics record.

    Declare it on that field, as ``Annotated[Int32, Statistic(...)]``. Where it depends on the
    rules, put there a function of the config that returns one. A bare ``Int32`` is a plain number.

    An array field gives a column ``<name>_<label>`` for each label of its `axes`. With `levels`, a
    value is an index into them, and a negative one means none. A number may be negative; where
    there is none, give `NO_VALUE`.

    Reports compare win shares between the levels of a statistic that is `dealt` at random, and
    break one down by the levels of the statistic that it is `per`, which has the same axes.
    """

    name: str = ""  #: of its field
    # These may be lists, and an annotation must have a hash.
    axes: tuple[Sequence[str], ...] = field(default=(), hash=False)
    levels: Sequence[str] = field(default=(), hash=False)
    dealt: bool = False
    per: str = ""
    along: str = "place"  #: what its axis counts, for such a breakdown
    title: str = ""  #: what reports call it, where its name would mislead
    note: str = ""  #: a caution that they print with its verdict
    #: What a player does, in a report's sentence. It may name the {label} of its axes and its
    #: {level}, and either gives the {value}, or is something that happens or does not.
    phrase: str = ""
    called: str = ""  #: a dealt one's level as a sentence's subject, such as "starting at {}"


@dataclass(frozen=True)
class Hand:
    """Cards that each seat is dealt at random: one ``Int32`` array field of the hands record.

    It is a dealt factor, whose levels are "was dealt this card".
    """

    name: str
    cards: Sequence[str]
    title: str = ""  #: what reports call one such card
    note: str = ""  #: a caution that they print with its verdict
    called: str = "being dealt {}"  #: a card as a sentence's subject


@dataclass(frozen=True)
class Components:
    """Cards, sites or other pieces of one kind. Reports flag those never or always used."""

    kind: str
    uses: Mapping[str, Sequence[str]]  #: for each, the labels of the actions that use it
    per: str = ""  #: a dealt statistic, each level of which has pieces of its own
    measured: bool = False  #: whether `uses` names statistics' columns, above 0 if it was used
    staple: bool = False  #: whether all are meant to be used, so that only "never" is flagged
    #: The rules that belong to one, as dotted keys that may hold its {name}, its {owner} and "*".
    #: By default, those under the kind's plural, as in ``bonus_cards.{name}``.
    keys: Sequence[str] = ()

    @classmethod
    def used_by(
        cls,
        kind: str,
        names: Iterable[str],
        *verbs: str,
        per: str = "",
        staple: bool = False,
        keys: Sequence[str] = (),
    ) -> "Components":
        """Where the labels are ``<verb> <name>``."""
        uses = {name: [f"{verb} {name}" for verb in verbs] for name in names}
        return cls(kind, uses, per, staple=staple, keys=keys)


@dataclass(frozen=True)
class Layout:
    """The names and sizes that follow from one rule set and player count."""

    actions: Sequence[str]  #: the name of each, by id
    features: Sequence[Feature]  #: the parts of an observation
    max_steps: int  #: no game has more decisions than this
    statistics: Sequence[Statistic] = ()  #: by default, those that the record declares
    labels: Sequence[str] = ()  #: what `label` indexes
    refusals: Sequence[str] = ()  #: labels that turn a thing down, which `* thing` does not ban
    #: For each action whose name gives away a secret, what the other seats are told of it.
    concealed: Mapping[str, str] = field(default_factory=dict)
    routine: Sequence[str] = ()  #: the expert leaves a choice among only these to the heuristic
    rounds: int | None = None  #: no game has more, if it counts them with `round`
    lowest_score: int | None = None  #: where scores can be negative; a forfeit scores this
    figures: Sequence[Statistic] = ()  #: of one decision, likewise
    hands: Sequence[Hand] = ()  #: those that are dealt at random
    components: Sequence[Components] = ()  #: the pieces whose use reports count
    turn_steps: int = 1  #: no seat has more decisions in one simultaneous turn
    auction_pass: str = ""  #: the action by which a bidder leaves an ascending auction


@dataclass(frozen=True, kw_only=True)
class ForAgents(Generic[R, S]):
    """What makes agents play a game better. Its functions are ``@jit``, as the game's are."""

    heuristic: Callable[[R, S, int, Actions, int], int] | None = None  #: seat, choices, key -> one
    heuristic_version: int = 1  #: rises if it could choose otherwise in a released edition
    traits: type[Record] | None = None  #: Float32 figures by which the expert values a position
    assess: Callable[[R, S, int, Any], None] | None = None  #: seat, traits output
    expert_games: int = 40_000  #: for each member, in a default training of the expert
    training_steps: int = 12_000_000  #: in a default training: up to about ten minutes


@dataclass(frozen=True, kw_only=True)
class ForAnalysts(Generic[C, R, S]):
    """What the lab can learn of a game beyond its scores. All but `gifts` is ``@jit``."""

    statistics: type[Record] | None = None  #: of a seat; each field is a `Statistic`
    measure: Callable[[R, S, int, Any], None] | None = None  #: seat, statistics output
    figures: type[Record] | None = None  #: of one decision, likewise
    #: The state after, seat, action, and a figures output that arrives filled with NO_VALUE.
    annotate: Callable[[R, S, S, int, int, Any], None] | None = None
    hands: type[Record] | None = None  #: how many of each card a seat was dealt
    count_hands: Callable[[R, S, int, Any], None] | None = None  #: seat, output; just after reset
    gifts: Callable[[C, R], Gifts] | None = None  #: what `give` can hand to a seat
    give: Callable[[R, S, int, int, int, int], int] | None = None  #: seat, thing, amount, key
    label: Callable[[R, S, int, int], int] | None = None  #: seat, action -> index into labels
    search_games: int = 400  #: games of search in a default balance study: about 40 s on 2 cores
    study_games: int = 16_000  #: of the expert in a run of the lab: about a minute on 2 cores
    #: Of the expert with search, which check a default balance study: about 25 s on 2 cores.
    check_games: int = 100
    check_sims: int = 16  #: of that search, for each decision


@dataclass(frozen=True, kw_only=True)
class Pictures(Generic[C, R, S]):
    """How a game is shown to people, in pictures and in words. All is plain Python."""

    describe: Callable[[C, R, S, int | None], str] | None = None  #: for a seat, or with all shown
    draw: Callable[[C, R, S, int | None], Canvas] | None = None  #: likewise, as a picture
    draw_traffic: Callable[[C, R, Events, int], Canvas] | None = None  #: of that many games
    guide: type[Guide[C, R, S]] | None = None  #: its words and panels


_GROUPS: dict[str, Any] = {"agents": ForAgents, "analysts": ForAnalysts, "pictures": Pictures}


class _Grouping(type):
    """Puts a keyword such as ``heuristic=`` into the group that it belongs to."""

    def __call__(cls, **given: Any) -> Any:
        for name, group in _GROUPS.items():
            loose = {
                each.name: given.pop(each.name) for each in fields(group) if each.name in given
            }
            given[name] = replace(given.get(name) or group(), **loose)
        return super().__call__(**given)


@dataclass(frozen=True, kw_only=True, eq=False)
class GameDefinition(Generic[C, R, S], metaclass=_Grouping):
    """A game. C is its validated rules file, R its rules record and S its state record.

    Its own fields make it playable. What only some users need is in `agents`, `analysts` and
    `pictures`, whose fields may also be given by themselves.

    The functions from `reset` to `round` are marked ``@jit``. They take the rules and the state,
    and then what each one's note says. Outputs arrive zeroed.
    """

    name: str  #: what commands call it
    player_counts: range  #: how many can play
    typical_score: int  #: a good final score, of either sign, by which search judges margins
    rules_file: Path  #: of the newest edition; any presets lie beside it, as presets/<name>.toml
    schema: type[C]  #: validates the rules file
    rules: type[R]  #: the record that `prepare` fills
    state: type[S]  #: the record of a position
    observation: type[Record]  #: one Int16 field for each feature
    score: type[Record]  #: one Int32 field for each part of the score
    prepare: Callable[[C, int, R], Layout]  #: (config, players, zeroed rules to fill)

    reset: Callable[[R, S, int], None]  #: chance key; the state arrives zeroed
    to_move: Callable[[R, S], int]  #: -> a bit for each seat that may act; 0 once the game is over
    legal_actions: Callable[[R, S, int, Actions], int]  #: seat, output -> how many
    apply: Callable[[R, S, int, int, int], None]  #: seat, action, chance key
    score_parts: Callable[[R, S, int, Any], None]  #: seat, output; as if the game ended now
    observe: Callable[[R, S, int, Any], None]  #: seat, output
    tie_break: Callable[[R, S, int], int] | None = None  #: seat -> higher wins
    determinize: Callable[[R, S, int, int], None] | None = None  #: seat, key; in place
    round: Callable[[R, S], int] | None = None  #: -> the round in play, from 0; it never falls

    title: str = ""  #: by default its name, with capitals
    default_players: int = 0  #: by default the fewest
    hidden_information: bool = False  #: whether a seat can have secrets
    simultaneous: bool = False  #: whether several seats can be to move
    check_bounds: bool = True  #: False is faster, and an overrun then corrupts memory in silence
    check_state: Callable[[R, S], None] | None = None  #: requires all that kernels rely on
    version: int = 1  #: rises with any change to play or to observations, so with each edition
    earlier_editions: Sequence[Path] = ()  #: their rules files, edition 1 first
    fewest_players: Callable[[C], int] | None = None  #: where some rules cannot seat every count
    names: Callable[[C], Mapping[str, Names]] | None = None  #: by kind; what house rules may name

    agents: ForAgents[R, S] = field(default_factory=ForAgents)
    analysts: ForAnalysts[C, R, S] = field(default_factory=ForAnalysts)
    pictures: Pictures[C, R, S] = field(default_factory=Pictures)

    def __post_init__(self) -> None:
        object.__setattr__(self, "title", self.title or self.name.replace("_", " ").title())
        object.__setattr__(self, "default_players", self.default_players or self.player_counts[0])

    @property
    def parts(self) -> dict[str, Any]:
        """Its own fields and those of its groups, by name.

        :meta private:
        """
        found = {each.name: getattr(self, each.name) for each in fields(GameDefinition)}
        for name in _GROUPS:
            found.update(vars(found.pop(name)))
        return found

    @property
    def lineage(self) -> tuple["Definition", ...]:
        """Itself, and for a variant its parent, that one's parent, and so on.

        :meta private:
        """
        return (self,)

    @property
    def house_rules(self) -> dict[Callable[..., Any], Callable[..., Any]]:
        """In a variant, each replaced function and its replacement.

        :meta private:
        """
        return {}

    @property
    def rulebook(self) -> Rulebook:
        """A variant reads its parent's rules files.

        :meta private:
        """
        name = self.lineage[-1].name
        files = (*self.earlier_editions, self.rules_file)
        return Rulebook(name, self.schema, files, self.player_counts, self._playable, self.version)

    def _playable(self, config: C) -> bool:
        for players in self.player_counts:
            with contextlib.suppress(MeepleError):
                self.prepare(config, players, self.rules())
                return True
        return False


Definition = GameDefinition[Any, Any, Any]
