//! A font of five glyphs, each the outline of one stroke of a pen, in a square from 0 to 1.

use std::f32::consts::PI;

type Point = [f32; 2];

pub struct Glyph {
    pub advance: f32,
    /// The quadratic curves of the outline, joined end to end.
    pub curves: Vec<[Point; 3]>,
}

/// c, l, s, and the two parentheses.
pub fn font() -> [Glyph; 5] {
    let swell = |t: f32| 0.014 + 0.036 * (t * PI).sin();
    let arc = |[x, y]: Point, [across, up]: Point, turns: f32| {
        [x + across * (turns * 2.0 * PI).cos(), y + up * (turns * 2.0 * PI).sin()]
    };
    [
        stroke(0.48, swell, |t| arc([0.28, 0.43], [0.19, 0.22], 0.12 + 0.76 * t)),
        stroke(
            0.32,
            |t| swell(0.25 + 0.75 * t),
            |t| [0.11 + 0.16 * t.powi(8), 0.2 + 0.68 * (1.0 - t / 0.9).abs().powf(1.6)],
        ),
        stroke(0.44, swell, |t| {
            let phase = (t - 0.5) * 2.0 * PI;
            [0.22 + 0.125 * (1.42 * phase).sin(), 0.43 - 0.225 * (0.62 * phase).sin()]
        }),
        stroke(0.3, swell, |t| arc([0.6, 0.5], [0.5, 0.6], 0.37 + 0.26 * t)),
        stroke(0.3, swell, |t| arc([-0.3, 0.5], [0.5, 0.6], -0.13 + 0.26 * t)),
    ]
}

/// The outline of a stroke along `path`, whose parameter runs from 0 to 1. It extends `width` to each side.
fn stroke(advance: f32, width: impl Fn(f32) -> f32, path: impl Fn(f32) -> Point) -> Glyph {
    const PIECES: usize = 20;
    let edge = |side: f32, step: usize| {
        let t = step as f32 / (2 * PIECES) as f32;
        let ([x, y], behind, ahead) = (path(t), path(t - 1e-3), path(t + 1e-3));
        let [dx, dy] = [ahead[0] - behind[0], ahead[1] - behind[1]];
        let reach = side * width(t) / dx.hypot(dy);
        [x - dy * reach, y + dx * reach]
    };
    let steps = 0..=2 * PIECES;
    let sides: [Vec<Point>; 2] = [
        steps.clone().map(|step| edge(1.0, step)).collect(),
        steps.rev().map(|step| edge(-1.0, step)).collect(),
    ];
    let mut curves = Vec::new();
    for (side, next) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
        // Choose the control point that makes the curve pass through the middle point.
        let through =
            |p: &[Point]| [p[0], [0, 1].map(|i| 2.0 * p[1][i] - (p[0][i] + p[2][i]) / 2.0), p[2]];
        curves.extend(side.windows(3).step_by(2).map(through));
        let (end, start) = (side[2 * PIECES], next[0]);
        curves.push([end, [0, 1].map(|i| (end[i] + start[i]) / 2.0), start]);
    }
    Glyph { advance, curves }
}
