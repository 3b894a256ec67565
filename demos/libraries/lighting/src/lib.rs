//! A shader library of lighting, soft shadows and tone maps.

clsl::export_clsl!(lighting, film);
