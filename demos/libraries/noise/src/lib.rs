//! A shader library of noise that tiles.

clsl::export_clsl!(noise);
