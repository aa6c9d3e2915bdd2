% Which subtree may stand where, for `kanlog augment`.
%
% A subtree that training has at an address (a path of labels) may go to any hole whose address
% sigma puts in the same class, if its face fits the hole's context. A hole is where a subtree was
% cut out of a row. Its context is what surrounds it, a face is what the surroundings can tell of a
% subtree, such as "a noun", and contexts.lp derives fits/2.
%
% There are many of both, so holes that are alike make one socket, and such subtrees one shelf.

% socket(Socket, Address, Context): some holes in this context, at addresses of this one's class.
#defined socket/3.
% shelf(Shelf, Address, Face): some subtrees with this face, seen at addresses of this one's class.
#defined shelf/3.

% socket_takes(Socket, Class, Face): the socket has this class, and this face fits it.
socket_takes(Socket, Class, Face) :- socket(Socket, Address, Context), sigma(Address, Class),
                                     fits(Context, Face).

% shelf_holds(Shelf, Class, Face): the shelf's subtrees have this class and this face.
shelf_holds(Shelf, Class, Face) :- shelf(Shelf, Address, Face), sigma(Address, Class).

% may_stand(Shelf, Socket): the shelf's subtrees may fill the socket's holes.
may_stand(Shelf, Socket) :- shelf_holds(Shelf, Class, Face), socket_takes(Socket, Class, Face).
