//! A problem's parameter, which may come in the body or beside it.

use super::{Error, Request};
use crate::solvers::ParameterValue;

impl Request {
    /// The parameter from the body or from beside it. Given in both places, it must agree.
    pub(super) fn merge_parameter(
        &self,
        body: Option<ParameterValue>,
    ) -> Result<Option<ParameterValue>, Error> {
        let (Some(parameter), Some(value)) = (self.problem.parameter, self.parameter) else {
            return Ok(body);
        };
        let in_body = match &body {
            None => return Ok(Some(ParameterValue::Once(value))),
            Some(ParameterValue::Once(other)) => std::slice::from_ref(other),
            Some(ParameterValue::Each(others)) => others,
        };
        let Some(other) = in_body.iter().find(|&&other| other != value) else {
            return Ok(body);
        };
        let name = parameter.field.name;
        let detail = format!(
            "{name} is given as {value}, but the input has {other}; give it once, or make them agree"
        );
        Err(Error::malformed(detail).in_field(name, None))
    }

    /// The parameter for a new instance, from what [`merge_parameter`](Self::merge_parameter) gave.
    pub(super) fn instance_parameter(
        &self,
        given: Option<&ParameterValue>,
    ) -> Result<Option<i64>, Error> {
        let Some(parameter) = self.problem.parameter else {
            return Ok(None);
        };
        let name = parameter.field.name;
        match given {
            Some(ParameterValue::Once(value)) => Ok(Some(*value)),
            // With one for each query, the instance's own value is unused, so take the minimum.
            Some(ParameterValue::Each(_)) => Ok(Some(parameter.field.min)),
            None => {
                let detail = format!(
                    "{name} is missing. Use ?{name}=8 or --{name} 8, or a field of a JSON object"
                );
                Err(Error::malformed(detail).in_field(name, None))
            }
        }
    }
}
