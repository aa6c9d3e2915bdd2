% What may stand in which context, for `kanlog augment`.
%
% A context is what surrounds a word or a subtree, such as "the value that state_name is compared
% with". A face is what the surroundings can tell of their filler, such as 'texas' or "a noun".
% Two contexts that share many faces take each other's: so border takes every state that state_name
% has, while city_name, which shares only 'new york' and 'washington' with it, takes none.

% context_face(Context, Face): training has this face in this context.
#defined context_face/2.
% compared(Context): it is among the contexts with the most faces.
#defined compared/1.

% context_size(Context, Faces): training has this many faces there.
context_size(Context, Faces) :- compared(Context), Faces = #count { Face : context_face(Context, Face) }.

% compared_face(Face, Context): training has this face in this compared context.
compared_face(Face, Context) :- compared(Context), context_face(Context, Face).

% shared_face(Context, Other, Face): training has this face in both.
shared_face(Context, Other, Face) :- compared_face(Face, Context), compared_face(Face, Other),
                                     Context != Other.

% overlapping(Context, Other): they share some face.
overlapping(Context, Other) :- shared_face(Context, Other, Face).

% shared_faces(Context, Other, Faces): they share this many.
shared_faces(Context, Other, Faces) :- overlapping(Context, Other),
                                       Faces = #count { Face : shared_face(Context, Other, Face) }.

% alike_contexts(Context, Other): they share two faces or more, and a third of all that either has.
alike_contexts(Context, Other) :- shared_faces(Context, Other, Shared), Shared >= 2,
                                  context_size(Context, Size), context_size(Other, OtherSize),
                                  3 * Shared >= Size + OtherSize - Shared.

% fits(Context, Face): something with this face may stand in this context.
fits(Context, Face) :- context_face(Context, Face).
fits(Context, Face) :- alike_contexts(Context, Other), context_face(Other, Face).
