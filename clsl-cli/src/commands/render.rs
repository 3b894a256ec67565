//! `clsl render`.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clsl_runtime::__private::Watch;
use clsl_runtime::vulkan::{Device, Draw};
use clsl_runtime::{Files, Library, Resources, Safety, Target, Texture, cpu};
use clsl_types::{ImageFormat, Stage};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::device::Choice;
use crate::inputs::{self, Named};
use crate::messages::{Failure, Messages};
use crate::samplers::Samplers;
use crate::{output, pictures};

/// A render that ends sooner shows no progress bar.
const LONG: Duration = Duration::from_millis(500);

/// Draw a fragment shader over a picture
///
/// The shader may have one input, a :vec2, which runs from 0 at the top left to 1.
#[derive(Args)]
pub struct Render {
    /// A file of shader code
    file: PathBuf,
    /// The picture to write
    #[arg(long, value_name = "X.png")]
    out: PathBuf,
    #[command(flatten)]
    choice: Choice,
    /// The picture's width and height
    #[arg(long, value_name = "WxH", default_value = "512x512", value_parser = pictures::size)]
    size: [u32; 2],
    /// Give a uniform, or a buffer, the value of a form
    #[arg(long, value_name = "NAME=FORM")]
    set: Vec<Named<String>>,
    /// Give a texture a picture
    #[arg(long, value_name = "NAME=X.png")]
    texture: Vec<Named<PathBuf>>,
    #[command(flatten)]
    samplers: Samplers,
    /// Draw again whenever the file, its imports or a texture is saved, until interrupted
    #[arg(long)]
    watch: bool,
}

impl Render {
    pub fn run(self, messages: Messages) -> Result<(), Failure> {
        let names = inputs::names(&self.set).chain(inputs::names(&self.texture));
        inputs::check_once(names, "a value")?;
        let device = self.choice.open(messages)?;
        if !self.watch {
            return self.draw(self.load(&crate::sources::files())?, device.as_ref(), messages);
        }
        let (mut watch, _stop) = Watch::new();
        let textures = || self.texture.iter().map(|texture| texture.value.clone());
        let mut paths: Vec<_> = textures().chain([self.file.clone()]).collect();
        loop {
            // Read the files before drawing, so that a save during the drawing is noticed.
            let before: Vec<_> =
                paths.iter().map(|path| (path.clone(), fs::read(path).ok())).collect();
            let files = crate::sources::files();
            let loaded = self.load(&files);
            paths = textures().chain(files.paths()).collect();
            let contents = paths.iter().map(|path| {
                let known = before.iter().find(|(known, _)| known == path).cloned();
                known.unwrap_or_else(|| (path.clone(), fs::read(path).ok()))
            });
            watch.follow(contents.collect());
            match loaded.and_then(|library| self.draw(library, device.as_ref(), messages)) {
                Ok(()) => messages.note(&format!("drew `{}`", self.out.display())),
                Err(hung @ Failure::Hung(_)) => return Err(hung),
                Err(failure) => messages.failure(&failure),
            }
            if !watch.wait_for_change() {
                return Ok(());
            }
        }
    }

    fn load(&self, files: &Files) -> Result<Library, Failure> {
        let library = self.choice.sources(&self.file).load_from(files, Safety::Guarded)?;
        output::check(&self.out, &files.paths()).map(|()| library)
    }

    fn draw(
        &self,
        mut library: Library,
        device: Option<&Device>,
        messages: Messages,
    ) -> Result<(), Failure> {
        messages.warnings(library.warnings());
        let program = &self.choice.program(&mut library, Stage::Fragment)?;
        let shader = program.shader_name(Stage::Fragment).unwrap_or_default();
        let channels = library.picture_channels(shader, ImageFormat::Rgba8Unorm)?;
        let mut resources = Resources::new();
        let set = inputs::reflected(&library, program, &self.set)?;
        let textures = inputs::reflected(&library, program, &self.texture)?;
        inputs::check_once(inputs::names(&set).chain(inputs::names(&textures)), "a value")?;
        for given in &set {
            resources = inputs::set(resources, &mut library, program, given)?;
        }
        for Named { name, value } in &textures {
            resources = inputs::picture(resources, program, name, value)?;
        }
        resources = self.samplers.give(resources, &library, program)?;
        let [width, height] = self.size;
        let picture = match device {
            None => {
                self.shade(&self.choice.for_cpu(&library, program)?, &mut resources, messages)?
            }
            Some(device) => {
                let alone = library.compile_stages(&[(Stage::Fragment, shader)], Target::Vulkan)?;
                device.draw(&alone, &mut resources, &Draw::new(width, height))?.targets.remove(0)
            }
        };
        // Vulkan leaves undefined the channels that a shader does not write.
        let mut texels: Vec<[u8; 4]> = picture.texels();
        texels
            .iter_mut()
            .for_each(|texel| texel[channels..].copy_from_slice(&[0, 0, 0, 255][channels..]));
        output::write(&self.out, pictures::encode(shader, &picture.with_texels(&texels))?)
    }

    fn shade(
        &self,
        program: &cpu::Program,
        resources: &mut Resources,
        messages: Messages,
    ) -> Result<Texture, Failure> {
        let [width, height] = self.size;
        let style = ProgressStyle::with_template("{bar:40} {percent}%, {eta} left");
        let bar = ProgressBar::with_draw_target(Some(height.into()), ProgressDrawTarget::hidden())
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let report = |rows: u32| {
            if bar.is_hidden() && messages.is_for_people() && bar.elapsed() > LONG {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.set_position(rows.into());
        };
        let picture = program.shade(resources, &cpu::Picture::new(width, height).progress(&report));
        bar.finish_and_clear();
        Ok(picture?)
    }
}
