# Builds nested hashes of strings and throws them away again.
use strict;
use warnings;

my $total = 0;
for my $round (1 .. 15) {
    my %index;
    for my $i (1 .. 20000) {
        my $word = "word" . ($i * 7919 + $round) % 50021;
        $index{$word} = {name => uc $word, places => [$i, "$round:$i"]};
    }
    $total += length $_->{name} for values %index;
}
print "$total\n";
