//! A shader library of random numbers.

clsl::export_clsl!(random);
