% Which collapse tells a model's right answers from its wrong ones best?
%
% It is asked of many samples at once: all the results, each training part of the cross-validation,
% and each bootstrap resample. A collapse is known by number, and consists of identifications: things
% that it treats alike, such as two labels.

% makes(Collapse, Identification): one of the independent identifications that the collapse makes.
#defined makes/2.
% recalls(Sample, Collapse, Right, Wrong): in billionths, the share of the sample's right answers
%   that the collapse admits, and the share of its wrong ones that it does not.
#defined recalls/4.

% sample(Sample): a choice is wanted for it.
sample(Sample) :- recalls(Sample, Collapse, Right, Wrong).

% size(Collapse, Count): the number of its identifications.
size(Collapse, Count) :- recalls(_, Collapse, _, _),
                         Count = #count { Identification : makes(Collapse, Identification) }.

% merit(Sample, Collapse, Millionths): the mean of the two recalls, rounded to millionths.
merit(Sample, Collapse, (Right + Wrong + 1000) / 2000) :- recalls(Sample, Collapse, Right, Wrong).

% chosen(Sample, Collapse): it has the most merit, and of those the fewest identifications.
chosen(Sample, Collapse) :- sample(Sample),
    (_, _, Collapse) = #min { (-Merit, Count, Rival) : merit(Sample, Rival, Merit), size(Rival, Count) }.

#show chosen/2.
