from _irscope_programs import run_irscope

run_irscope()
