# Weigh each row by its class's size to the power of -`power`.
_target_: evenhand.learning.remedies.class_weight
power: 1.0
