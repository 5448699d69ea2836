"""The paper's resolver, which reads doubtful pairs with their bridge and discourse tree."""
