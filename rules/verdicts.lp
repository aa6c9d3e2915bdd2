% The verdict on each test example: the first gate that any of its parts fails.
%
% A part is something in an example that training must have too, such as a noun as an argument.
% Parts are of four sorts, and each sort has its gate, g1 to g4 (gates.lp). An example is known by
% the line on which it starts, and each has one template, which is its tree's shape.

%! example(Line): a test example starts on this line.
example(Line) :- template(Line, Template).

%! fails(Line, Gate): the example fails this gate, and perhaps an earlier one too.
fails(Line, Gate) :- gate(Gate, Sort), has_part(Line, Sort, Part), part_fails(Part, Gate).

% stopped_before(Line, Gate): the example fails an earlier gate than this.
stopped_before(Line, Gate) :- fails(Line, Earlier), gate(Gate, Sort), Earlier < Gate.

%! verdict(Line, Verdict): admissible, or the first gate that the example fails: g1 to g4.
verdict(Line, admissible) :- example(Line), not fails(Line, _).
verdict(Line, Gate)       :- fails(Line, Gate), not stopped_before(Line, Gate).
