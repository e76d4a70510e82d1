from engine.cleanup.hinges import straighten as within_range
