//! Shows a pond in a window, and redraws it when `shaders/pond.clsl` is saved. With `--png FILE`, it draws one picture there instead.

mod pond;

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

/// By this frame, the assets have reached the GPU and the pipelines are made.
const SETTLED: u32 = 20;

fn main() -> AppExit {
    let mut app = App::new();
    match &env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => {
            app.add_plugins(DefaultPlugins).world_mut().spawn(camera());
        }
        [flag, file] if flag == "--png" => draw_to_file(&mut app, file.into()),
        _ => {
            eprintln!("usage: clsl-host-bevy [--png FILE]");
            return AppExit::error();
        }
    }
    app.add_plugins(pond::plugin).run()
}

fn camera() -> impl Bundle {
    let place = Transform::from_xyz(0.0, 2.0, 3.6).looking_at(Vec3::ZERO, Vec3::Y);
    (Camera3d::default(), Tonemapping::None, place)
}

fn draw_to_file(app: &mut App, file: PathBuf) {
    let no_window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let renderer = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    app.add_plugins(DefaultPlugins.set(no_window).set(renderer).disable::<WinitPlugin>());
    app.add_plugins(ScheduleRunnerPlugin::run_loop(Duration::ZERO));

    let picture = Image::new_target_texture(640, 400, TextureFormat::Rgba8UnormSrgb, None);
    let picture = app.world_mut().resource_mut::<Assets<Image>>().add(picture);
    app.world_mut().spawn((camera(), RenderTarget::from(picture.clone())));
    app.add_systems(Update, move |mut commands: Commands, mut frame: Local<u32>| {
        *frame += 1;
        if *frame == SETTLED {
            let exit = |_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
                exit.write(AppExit::Success);
            };
            let mut screenshot = commands.spawn(Screenshot::image(picture.clone()));
            screenshot.observe(save_to_disk(file.clone())).observe(exit);
        }
    });
}
