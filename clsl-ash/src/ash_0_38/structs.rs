//! Enables and queries the features that Vulkan keeps in structs of their own.

/// Generates the methods that enable and query a table of feature structs. The first arguments are the type that holds
/// the structs, and its field in `DeviceFeatures`. Each row has three parts: the struct's field; the Vulkan version
/// that made it core, if any, with the field of that version's struct; and the struct's feature flags.
macro_rules! structs {
    ($holder:ident in $field:ident; $($own:ident $(until $version:ident in $core:ident)?: $switches:tt)*) => {
        impl $holder {
            /// Adds to `info` the structs that have a feature switched on.
            pub(super) fn enable<'a>(&'a mut self, version: VulkanVersion, mut info: vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
                $(
                    // Clear the `p_next` pointer that an earlier call left, since ash would follow it.
                    self.$own.p_next = ptr::null_mut();
                    if structs!(@any self.$own, $switches) $(&& version < VulkanVersion::$version)? {
                        info = info.push_next(&mut self.$own);
                    }
                )*
                info
            }

            /// Adds to `all` the structs that a device which offers `extensions` can be asked for.
            pub(super) fn query<'a>(&'a mut self, version: VulkanVersion, extensions: &[&CStr], mut all: vk::PhysicalDeviceFeatures2<'a>) -> vk::PhysicalDeviceFeatures2<'a> {
                $(
                    let extension = structs!(@first $switches).vulkan_extension(version);
                    if extension.is_none_or(|name| extensions.contains(&name)) $(&& version < VulkanVersion::$version)? {
                        all = all.push_next(&mut self.$own);
                    }
                )*
                all
            }
        }

        /// The flag that enables `feature` on a device created for `version`, if it is one of this table's features.
        pub(super) fn switch(all: &mut DeviceFeatures, version: VulkanVersion, feature: Feature) -> Option<&mut vk::Bool32> {
            $(
                $(if version >= VulkanVersion::$version {
                    structs!(@find feature, all.$core, $switches);
                })?
                structs!(@find feature, all.$field.$own, $switches);
            )*
            None
        }
    };
    (@any $own:expr, { $($feature:ident: $switch:ident),* }) => {
        [$($own.$switch),*].contains(&vk::TRUE)
    };
    (@first { $feature:ident $($rest:tt)* }) => {
        Feature::$feature
    };
    (@find $wanted:ident, $own:expr, { $($feature:ident: $switch:ident),* }) => {
        $(if $wanted == Feature::$feature {
            return Some(&mut $own.$switch);
        })*
    };
}

pub(super) use structs;
