# Weigh each row by what misjudging its class costs. Needs `costs`.
_target_: evenhand.learning.remedies.cost_weight
