"""The training methods. Each owns its defaults, its schedule and its loss."""

from ner.methods.bond import Bond
from ner.methods.coca import Coca
from ner.methods.method import Method
from ner.methods.robust import RobustMethod
from ner.settings import MethodName

METHODS: dict[MethodName, type[Method]] = {
    "stage1": Method,
    "bond": Bond,
    "coca": Coca,
    "robust": RobustMethod,
}
