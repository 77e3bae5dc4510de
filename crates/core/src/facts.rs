/// Declares a table of facts: a struct that can grow, its usual values, and one `const` setter for each field.
macro_rules! facts {
    (
        $(#[$doc:meta])* $name:ident, $(#[$base_doc:meta])* $vis:vis $base:ident {
            $($(#[$field_doc:meta])* $field:ident: $type:ty = $usual:expr,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $name {
            $(#[$base_doc])*
            $vis const $base: Self = Self { $($field: $usual,)* };

            $(
                $(#[$field_doc])*
                #[must_use]
                pub const fn $field(mut self, value: $type) -> Self {
                    self.$field = value;
                    self
                }
            )*
        }
    };
}
