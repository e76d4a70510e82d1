"""What training knows about its motion: actions, timed segments and worded steps."""

import re
from dataclasses import dataclass

from engine.model.vocabulary import Label


@dataclass(frozen=True)
class Action:
    """One entry of the vocabulary. trainer/labels/actions.toml explains each field."""

    means: str
    sided: bool = False
    arms: bool = False
    head: bool = False
    ongoing: bool = False
    travels: bool = False
    counted: bool = False
    plain: bool = False
    links: bool = False
    stays: bool = False
    recovers: bool = False
    carries: bool = False
    held_out: str = ""
    reversible: bool = False
    rests_in: str = ""
    also: str = ""
    graded: bool = False
    manner_of: str = ""
    part_of: str = ""
    share: float = 1.0
    words: str = ""
    described: str = ""
    as_captured: bool = False  # a user's own: never mirrored, and asked for at its own length

    @property
    def phrase(self) -> str:
        """What it means, without the asides, as in "He ..."."""
        return re.split(r" \(|[:;]|, or |, as in ", self.means)[0]

    def may_carry(self, arms: str) -> bool:
        return self.carries and arms not in self.held_out.split()

    def label(self, name: str, side: str = "") -> Label:
        return Label("", name, side) if self.arms else Label(name, "", side)


@dataclass(frozen=True)
class Segment:
    """A stretch of a take that shows one action; backwards, if it ends before it starts."""

    take: str
    start_s: float
    end_s: float
    action: str
    side: str  # "left", "right", or "" if the action has none
    count: int
    part: str  # "body"; or "arms" or "legs" (all but the arms) if the rest is doing something else
    lead_s: float  # idle time before the start that may be counted in
    trail_s: float  # and after the end


@dataclass(frozen=True)
class Phrase:
    """The text of a step, and what it says."""

    text: str
    label: Label
    split: str  # "train", or "val" for wording that is held out
    phase: str = "whole"  # or which small part of the action it is: see `vocabulary.PHASES`


@dataclass(frozen=True)
class Description:
    """A coarse sentence: the caption of a stretch of a take, or else a few words for an action."""

    text: str
    action: str = ""
    take: str = ""
    start_s: float = 0.0
    end_s: float = 0.0
