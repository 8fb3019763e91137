"""What the networks take in and put out. Training and inference both import it, so they cannot drift apart."""

from enum import IntEnum
from string import ascii_letters, digits

BOND_PX = 20.0  # the bond length at which the graph network sees a drawing
STRIDE = 4  # pixels per cell of the graph network's output
BOND_SAMPLES = (0.0, 0.12, 0.27, 0.42, 0.58, 0.73, 0.88, 1.0)  # where along a bond its features are read
BOX_REACH = 1.0  # bond lengths; a cell cannot see the end of a longer label, so its distance is capped here

LABEL_HEIGHT_PX = 32
LABEL_STRIDE = 4  # pixels per output column of the label network
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FOREIGN = "¤"  # any glyph outside the alphabet, such as a CJK character
ALPHABET = (
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789" + SUPERSCRIPTS + "()[]+-=≡'\"*.,:;/%·" + FOREIGN
)  # class 0 is the CTC blank, so ALPHABET[i] is class i + 1

# The line network reads prose flat: scripts come out as plain characters, and every dash as a hyphen.
LINE_ALPHABET = ascii_letters + digits + " ()[]{}+-=≡<>≤≥±×'\"*.,:;/%·°&#@?!~→αβγδεημπωΔνλäöüßéèàç" + FOREIGN
LINE_STRETCH = 1.4  # a line is widened, so that the letters of "ill" each get a column and a blank
LAYOUT_FONT_PX = 14.0  # the font size at which the layout network sees a page


class Node(IntEnum):
    """What a bond can end on."""

    VERTEX = 0  # an unlabelled carbon
    PORT = 1  # the place where a bond meets a text label
    ATTACHMENT = 2  # an end marked with a wavy line or an arrowhead
    RIM = 3  # the edge of a circle that stands for a ring


class Line(IntEnum):
    """How a bond is drawn. Wedges are narrow at the first node; `_BACK` ones at the second."""

    NONE = 0
    SINGLE = 1
    DOUBLE = 2
    TRIPLE = 3
    WEDGE = 4
    WEDGE_BACK = 5
    HASH = 6
    HASH_BACK = 7
    WAVY = 8
    BOLD = 9
    DASHED = 10
    PARTIAL = 11  # a solid line beside a dashed one
    CROSSED = 12


REVERSED_LINE = (0, 1, 2, 3, 5, 4, 7, 6, 8, 9, 10, 11, 12)  # the same bond, seen from its other end


class Channel:
    """The planes of the graph network's dense output."""

    NODE, BRACKET, CIRCLE = 0, 1, 2  # heat maps
    OFFSET = slice(3, 5)  # from the cell's centre to the node, in cells
    KIND = slice(5, 9)  # logits over `Node`
    TEXT = slice(9, 13)  # the centre strip of each piece of text, as 2 x 2 sub-cells
    BOX = slice(13, 17)  # distances to the text's left, top, right and bottom, in cells
    COUNT = 17


class Head(IntEnum):
    """How an arrow ends."""

    PLAIN = 0
    EQUILIBRIUM = 1  # one of a pair that point opposite ways
    RETRO = 2  # open, on a double shaft


class Layout:
    """The planes of the layout network's output."""

    HEAD, TAIL, PLUS, CROSS = 0, 1, 2, 3  # heat maps: an arrow's ends, a plus sign, and the mark that cancels an arrow
    HEAT = slice(0, 4)
    HEADING = slice(4, 6)  # at an arrow's end, the unit vector that points away from its shaft
    KIND = slice(6, 9)  # at a head, logits over `Head`
    SHAFT = slice(9, 13)  # an arrow's path, gaps between dashes included, as 2 x 2 sub-cells
    TEXT = slice(13, 17)  # like `Channel.TEXT`, for each line of text
    BOX = slice(17, 21)
    COUNT = 21


class Region(IntEnum):
    """The detector's classes."""

    MOLECULE = 0
    ARROW = 1
