//! An egui panel that a clsl shader paints. It opens a window, or with `--png FILE` draws one frame to a file.

mod offscreen;
mod ripples;

use std::env;
use std::error::Error;

use eframe::egui;
use eframe::egui_wgpu::RenderState;
use ripples::Ripples;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

struct Demo {
    ripples: Ripples,
    rings: f32,
    tint: [u8; 3],
}

impl Demo {
    fn new(state: &RenderState) -> Self {
        Self { ripples: Ripples::new(state), rings: 24.0, tint: [80, 180, 255] }
    }

    fn show(&mut self, ui: &mut egui::Ui) {
        egui::Panel::left("controls").show(ui, |ui| {
            ui.heading("clsl in egui");
            ui.add(egui::Slider::new(&mut self.rings, 2.0..=60.0).text("rings"));
            ui.horizontal(|ui| {
                ui.color_edit_button_srgb(&mut self.tint);
                ui.label("tint");
            });
        });
        let tint = self.tint.map(|byte| f32::from(byte) / 255.0);
        egui::CentralPanel::default().show(ui, |ui| self.ripples.show(ui, self.rings, tint));
    }
}

impl eframe::App for Demo {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
        ui.ctx().request_repaint();
    }
}

fn open_window() -> Result<()> {
    let start = |context: &eframe::CreationContext<'_>| -> Result<Box<dyn eframe::App>> {
        let state = context.wgpu_render_state.as_ref().ok_or("eframe is not drawing with wgpu")?;
        Ok(Box::new(Demo::new(state)))
    };
    eframe::run_native("clsl in egui", Default::default(), Box::new(start))
        .map_err(|error| error.to_string().into())
}

fn main() -> Result<()> {
    match &env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => open_window(),
        [option, file] if option == "--png" => offscreen::draw(file.as_ref()),
        _ => Err("usage: clsl-host-egui [--png FILE]".into()),
    }
}
