//! Chooses a device and opens it.

use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ash::khr::portability_subset;
use ash::vk;
use clsl_ash::ash_0_38::{DeviceFeatures, SubgroupSupport, missing_features_for_vulkan};
use clsl_types::{Feature, VulkanVersion};

use super::error::{Error, Result, driver};
use super::instance::{Instance, lists, loader};
use super::samples::Shaders;

const VULKAN_1_4: u32 = vk::make_api_version(0, 1, 4, 0);

/// The number that Vulkan gives `version`.
fn api_version(version: VulkanVersion) -> u32 {
    match version {
        VulkanVersion::V1_1 => vk::API_VERSION_1_1,
        VulkanVersion::V1_2 => vk::API_VERSION_1_2,
        _ => vk::API_VERSION_1_3,
    }
}

/// Which device to open, and how.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DeviceOptions {
    vulkan: VulkanVersion,
    features: Vec<Feature>,
    every_feature: bool,
    validation: bool,
    debug_output: bool,
    name: String,
    timeout: Option<Duration>,
}

impl DeviceOptions {
    /// How long a run may take, unless [`Self::timeout`] says otherwise.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

    /// Options that select the fastest kind of device available, with no optional features and no validation.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the instance and the device for this version of Vulkan, which is 1.3 by default. The
    /// device then runs programs that were compiled for this version or an older one.
    pub fn vulkan(mut self, version: VulkanVersion) -> Self {
        self.vulkan = version;
        self
    }

    /// Requires these features, and enables them.
    pub fn features(mut self, features: &[Feature]) -> Self {
        self.features.extend(features);
        self
    }

    /// Enables every [`Feature`] that the device has.
    pub fn every_feature(mut self) -> Self {
        self.every_feature = true;
        self
    }

    /// Runs under Khronos's validation layer. Any warning or error from the layer fails the call.
    pub fn validation(mut self, enabled: bool) -> Self {
        self.validation = enabled;
        self
    }

    /// Runs under the validation layer, and keeps what `debug-format` prints for
    /// [`Device::take_debug_output`].
    pub fn debug_output(mut self) -> Self {
        self.debug_output = true;
        self
    }

    /// Sets how long to wait for a dispatch or a draw, before it fails with [`Error::Timeout`].
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Considers only devices whose names contain `part`, ignoring case.
    pub fn name(mut self, part: &str) -> Self {
        self.name = part.to_lowercase();
        self
    }
}

/// An open Vulkan device, which threads may share.
///
/// Besides the features asked for and their extensions, a device for Vulkan 1.3 enables those that every such device
/// has and that programs rely on: `shaderDemoteToHelperInvocation`, `shaderTerminateInvocation`,
/// `shaderZeroInitializeWorkgroupMemory` and `maintenance4`. With a driver of Vulkan 1.4 it enables `maintenance5` too.
/// Without `maintenance5`, a program that draws points must set `(point-size)`.
pub struct Device {
    pub(super) raw: ash::Device,
    pub(super) queue: Mutex<vk::Queue>,
    pub(super) physical: Physical,
    features: Vec<Feature>,
    subgroups: SubgroupSupport,
    pub(super) instance: ManuallyDrop<Instance>,
    pub(super) shaders: Shaders,
    pub(super) timeout: Duration,
    /// Whether a run has timed out. Nothing that the device may still be using is ever destroyed.
    pub(super) is_hung: AtomicBool,
}

pub(super) struct Physical {
    pub handle: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub queue_family: u32,
    /// The Vulkan version that the device is used as, which may be older than the version that it supports.
    pub version: VulkanVersion,
    name: String,
    features: Vec<Feature>,
}

impl Physical {
    /// Describes a physical device. Returns `None` if the device is older than `version`, or cannot
    /// both draw and compute.
    fn describe(
        instance: &ash::Instance,
        handle: vk::PhysicalDevice,
        version: VulkanVersion,
    ) -> Option<Self> {
        let properties = unsafe { instance.get_physical_device_properties(handle) };
        if properties.api_version < api_version(version) {
            return None;
        }
        let families = unsafe { instance.get_physical_device_queue_family_properties(handle) };
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let queue_family = families.iter().position(|family| family.queue_flags.contains(both))?;
        let missing =
            unsafe { missing_features_for_vulkan(instance, handle, version, Feature::ALL) };
        Some(Self {
            handle,
            properties,
            queue_family: queue_family as u32,
            version,
            name: properties.device_name_as_c_str().ok()?.to_string_lossy().into_owned(),
            features: Feature::ALL.iter().copied().filter(|one| !missing.contains(one)).collect(),
        })
    }

    fn choose(instance: &ash::Instance, options: &DeviceOptions) -> Result<Self> {
        let handles = unsafe { instance.enumerate_physical_devices() }.map_err(|error| {
            Error::NoDriver(format!("the loader cannot list devices ({error:?})"))
        })?;
        let (named, others): (Vec<_>, Vec<_>) = (handles.into_iter())
            .filter_map(|handle| Self::describe(instance, handle, options.vulkan))
            .partition(|device| device.name.to_lowercase().contains(&options.name));
        let best = named.into_iter().min_by_key(|device| {
            let speed = match device.properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                vk::PhysicalDeviceType::CPU => 2,
                _ => 1,
            };
            (check_features(&options.features, &device.features).is_err(), speed)
        });
        best.ok_or_else(|| {
            let names: Vec<_> = others.iter().map(|device| device.name.as_str()).collect();
            Error::NoDriver(if names.is_empty() {
                format!("no device has Vulkan {} or later", options.vulkan)
            } else {
                format!("no device is named `{}`, only {}", options.name, names.join(", "))
            })
        })
    }

    fn open(&self, instance: &ash::Instance, features: &[Feature]) -> Result<ash::Device> {
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(self.queue_family)
            .queue_priorities(&[1.0])];
        let mut features = DeviceFeatures::for_vulkan(self.version, features);
        features.vulkan_1_3 =
            features.vulkan_1_3.shader_terminate_invocation(true).maintenance4(true);
        let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        // With `maintenance5`, a point is one pixel wide even if no shader sets its size.
        let mut maintenance5 =
            vk::PhysicalDeviceMaintenance5FeaturesKHR::default().maintenance5(true);
        if self.version >= VulkanVersion::V1_3 && self.properties.api_version >= VULKAN_1_4 {
            info = info.push_next(&mut maintenance5);
        }
        // A device that lacks parts of Vulkan lists this extension, which must then be enabled.
        let mut subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
        let offered = unsafe { instance.enumerate_device_extension_properties(self.handle) };
        if lists(offered, portability_subset::NAME) {
            let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut subset);
            unsafe { instance.get_physical_device_features2(self.handle, &mut all) };
            features.extensions.push(portability_subset::NAME);
            info = info.push_next(&mut subset);
        }
        let info = features.enable(info);
        unsafe { instance.create_device(self.handle, &info, None) }.map_err(driver)
    }
}

impl Device {
    /// Opens a device.
    ///
    /// # Errors
    ///
    /// [`Error::NoDriver`] where Vulkan is not installed, and [`Error::MissingFeatures`] where no
    /// device has what `options` asks for.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        // A device for Vulkan 1.3 uses 1.4 if it can, so that it can draw points that have no size set.
        let newest = if options.vulkan >= VulkanVersion::V1_3 {
            VULKAN_1_4
        } else {
            api_version(options.vulkan)
        };
        let validation = options.validation || options.debug_output;
        let instance = Instance::new(newest, validation, options.debug_output)?;
        let (entry, physical) = (loader()?, Physical::choose(&instance.raw, options)?);
        check_features(&options.features, &physical.features)?;
        let wanted = |feature: &Feature| {
            options.every_feature
                || options.features.contains(feature)
                || *feature == Feature::NonSemanticInfo && options.debug_output
        };
        let features: Vec<_> = physical.features.iter().copied().filter(wanted).collect();
        // The validation layer may report an error after the driver has created the device, which must
        // then be destroyed.
        let mut opened = None;
        let open = || {
            let raw = opened.insert(physical.open(&instance.raw, &features)?);
            Ok((raw.clone(), Mutex::new(unsafe { raw.get_device_queue(physical.queue_family, 0) })))
        };
        let (raw, queue) = (instance.validated(open))
            .inspect_err(|_| opened.iter().for_each(|raw| unsafe { instance.destroy(raw) }))?;
        let subgroups =
            unsafe { SubgroupSupport::of(entry, &instance.raw, physical.handle, physical.version) };
        Ok(Self {
            subgroups,
            raw,
            queue,
            physical,
            features,
            instance: ManuallyDrop::new(instance),
            shaders: Shaders::default(),
            timeout: options.timeout.unwrap_or(DeviceOptions::DEFAULT_TIMEOUT),
            is_hung: AtomicBool::new(false),
        })
    }

    /// The device's name, as its driver reports it.
    pub fn name(&self) -> &str {
        &self.physical.name
    }

    /// The Vulkan version that the device was created for.
    pub fn vulkan_version(&self) -> VulkanVersion {
        self.physical.version
    }

    /// The features that are enabled.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The subgroup sizes and the cooperative matrix products that the device supports.
    pub fn subgroups(&self) -> &SubgroupSupport {
        &self.subgroups
    }

    /// The output of `debug-format` since the last call, with one string for each time that it ran.
    pub fn take_debug_output(&self) -> Vec<String> {
        self.instance.take_printed()
    }

    /// Queries the properties struct of an extension that the device supports.
    pub(super) fn properties<T: Default + vk::ExtendsPhysicalDeviceProperties2>(&self) -> T {
        let mut own = T::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut own);
        unsafe {
            self.instance.raw.get_physical_device_properties2(self.physical.handle, &mut all)
        };
        own
    }

    pub(super) fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.physical.properties.limits
    }
}

pub(super) fn check_features(needed: &[Feature], present: &[Feature]) -> Result<()> {
    let missing: Vec<_> = needed.iter().copied().filter(|one| !present.contains(one)).collect();
    if missing.is_empty() { Ok(()) } else { Err(Error::MissingFeatures(missing)) }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Device").field(&self.name()).finish()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if !*self.is_hung.get_mut() {
            unsafe {
                self.instance.destroy(&self.raw);
                ManuallyDrop::drop(&mut self.instance);
            }
        }
    }
}
