% Well-formed typed graphs, over the facts of signature.lp.
%
% The signature declares the kinds, which are types: vertex_kind(Kind), edge_kind(Kind, Source, Target)
% with the kinds of the two ends, and undirected(Kind). A part is a vertex or an edge, and its payload
% is the word or vector that it carries. A kind is closed if it has a vocabulary, and else open.
%
% A graph is well formed exactly when none of its parts has a fault. A Vertex or an Edge is a number,
% which stands for all the parts that have the same facts below.

% vertex(Vertex, Kind): the vertex claims this kind.
#defined vertex/2.
% edge(Edge, Kind): the edge claims this kind.
#defined edge/2.
% joins(Edge, Source, Target): both ends of the edge are vertices, of these kinds.
#defined joins/3.
% payload(Part, Word): the edge has a payload, or the vertex has one and its kind is closed.
% The Word is `other` for a vector, and wherever the kind is open.
#defined payload/2.
% takes_payload(Kind): every edge of this kind has a payload.
#defined takes_payload/1.
% closed(Owner): the payloads of this vertex(Kind) or edge(Kind) come from a vocabulary.
#defined closed/1.
% lists(Owner, Word): that vocabulary has the word.
#defined lists/2.

% owner(Part, Owner): the part's payload answers to this vertex(Kind) or edge(Kind). No vertex has
%   the number of an edge.
owner(Vertex, vertex(Kind)) :- vertex(Vertex, Kind).
owner(Edge, edge(Kind))     :- edge(Edge, Kind).

% edge_fits(Edge): the edge joins the kinds of vertex that its own kind declares.
edge_fits(Edge) :- edge(Edge, Kind), joins(Edge, Source, Target), edge_kind(Kind, Source, Target).
edge_fits(Edge) :- edge(Edge, Kind), joins(Edge, Source, Target), edge_kind(Kind, Target, Source),
                   undirected(Kind).

% known_edge(Edge): the signature declares the edge's kind.
known_edge(Edge) :- edge(Edge, Kind), edge_kind(Kind, _, _).

% graph_fault(Part, Rule): this vertex or edge breaks the rule.
graph_fault(Vertex, unknown_vertex_kind)    :- vertex(Vertex, Kind), not vertex_kind(Kind).
graph_fault(Edge, unknown_edge_kind)        :- edge(Edge, _), not known_edge(Edge).
graph_fault(Edge, missing_vertex)           :- known_edge(Edge), not joins(Edge, _, _).
graph_fault(Edge, edge_between_wrong_kinds) :- known_edge(Edge), joins(Edge, _, _),
                                               not edge_fits(Edge).
graph_fault(Edge, missing_payload)          :- edge_fits(Edge), edge(Edge, Kind),
                                               takes_payload(Kind), not payload(Edge, _).
graph_fault(Edge, unexpected_payload)       :- edge_fits(Edge), edge(Edge, Kind),
                                               not takes_payload(Kind), payload(Edge, _).
graph_fault(Part, word_outside_vocabulary)  :- payload(Part, Word), owner(Part, Owner),
                                               closed(Owner), not lists(Owner, Word).
