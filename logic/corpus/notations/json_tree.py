"""The JSON tree: `{"word": "eat", "children": [{"label": "agent", "word": "Emma"}]}`.

This notation can write any example's tree. A node needs only its word and, below the root, the
*label* of the edge from its parent. It may have a category, attributes, and a *mark*: what a form
says beyond the word, such as `*` for a definite noun.
"""

from __future__ import annotations

import json
from typing import Any

from logic.corpus.example import Example, Parsed
from logic.corpus.limits import MAX_DEPTH, too_deep
from logic.corpus.tree import DEFAULT_CATEGORY, Tree
from logic.errors import CorpusError, did_you_mean

#: The keys that a node may have, with the type of each value.
NODE_KEYS = {
    "word": str,
    "label": str,
    "category": str,
    "mark": str,
    "attributes": dict,
    "children": list,
}
_JSON_NAMES = {str: "a string", dict: "an object", list: "an array"}


def parse(form: str) -> Parsed:
    """A form's shape, and each node's word, category, mark and attributes, in preorder."""
    return _tree(load_object(form), 0).flattened()


def write(example: Example) -> str:
    """A whole row of a corpus: the tree, with the sentence and the type if there are any."""
    row = {"sentence": example.sentence, "type": example.type, "tree": _node(Tree.of(example))}
    return json.dumps({key: value for key, value in row.items() if value}, ensure_ascii=False)


def write_tree(example: Example) -> str:
    """The tree alone, which `parse` reads."""
    return json.dumps(_node(Tree.of(example)), ensure_ascii=False)


def load_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise CorpusError(f"not JSON: {str(error).replace('line 1 ', '')}") from None
    except RecursionError:
        raise too_deep() from None
    if not isinstance(value, dict):
        raise CorpusError("expected a JSON object")
    return value


def _tree(node: Any, depth: int) -> Tree:
    if depth > MAX_DEPTH:
        raise too_deep()
    if not isinstance(node, dict) or "word" not in node:
        raise CorpusError('each node must be an object with a "word"')
    for key, value in node.items():
        if key not in NODE_KEYS:
            hint = did_you_mean(key, NODE_KEYS) or f"a node may have {', '.join(NODE_KEYS)}"
            raise CorpusError(f"a node has the unknown key {json.dumps(key):.40}", hint=hint)
        if not isinstance(value, NODE_KEYS[key]):
            raise CorpusError(f'"{key}" must be {_JSON_NAMES[NODE_KEYS[key]]}')
    children = []
    for child in node.get("children", ()):
        tree = _tree(child, depth + 1)
        children.append((child.get("label", ""), tree))
    category = node.get("category", DEFAULT_CATEGORY)
    return Tree(node["word"], children, category, node.get("mark", ""), node.get("attributes", {}))


def _node(tree: Tree, label: str = "") -> dict[str, Any]:
    """A tree as JSON, without the keys that are empty or have their default."""
    node = {
        "label": label,
        "word": tree.word,
        "category": "" if tree.category == DEFAULT_CATEGORY else tree.category,
        "mark": tree.mark,
        "attributes": tree.attributes,
        "children": [_node(child, label) for label, child in tree.children],
    }
    return {key: value for key, value in node.items() if value}
